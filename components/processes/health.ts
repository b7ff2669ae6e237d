import { Daemons } from "../../lib/host/daemons";
import type { Finding } from "../core/model/health";
import { usersFolder } from "./host/programs";

/** Whether one of the user's processes runs. If not, its last lines say why. */
export async function checkProcess(stack: string, name: string): Promise<Finding[]> {
  await new Daemons(usersFolder(stack)).assertRunning([name]);
  return [{ subject: `process ${name}`, status: "ok", message: "Running." }];
}
