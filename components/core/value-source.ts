import { z } from "zod";

const ONE_SOURCE =
  "Write { fromEnv: VARIABLE } or { fromSecret: namespace:key }, never the value itself";

/** Where to find a value that a stack file must not hold. No message about it shows what was given. */
export const valueSource = z
  .strictObject(
    {
      fromEnv: z
        .string(ONE_SOURCE)
        .regex(
          /^[A-Za-z_]\w*$/,
          "This is the name of a variable, such as ARO_CLIENT_SECRET, not its value",
        )
        .optional()
        .describe("The environment variable that holds it."),
      fromSecret: z
        .string(ONE_SOURCE)
        .regex(
          /^[\w.-]+:[\w.-]+$/,
          "This is a key of Pulumi's config, such as aro:clientSecret, not its value",
        )
        .optional()
        .describe("The key that holds it, set with pulumi config set --secret."),
    },
    { error: ({ code }) => (code === "invalid_type" ? ONE_SOURCE : undefined) },
  )
  .refine(
    ({ fromEnv, fromSecret }) => (fromEnv === undefined) !== (fromSecret === undefined),
    ONE_SOURCE,
  );

export type ValueSource = z.output<typeof valueSource>;
