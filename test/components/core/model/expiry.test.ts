import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkTtl, expiryAfter, isExpired } from "../../../../components/core/model/expiry";

test("a stack lives for its whole ttl, and less than a second more", async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 0, max: 4e12 }),
      fc.integer({ min: 1, max: 1e8 }),
      (now, seconds) => {
        const expiresAt = expiryAfter(`${seconds}s`, now);
        expect(isExpired(expiresAt, now + seconds * 1000 - 1)).toBe(false);
        expect(isExpired(expiresAt, now + seconds * 1000 + 1000)).toBe(true);
      },
    ),
  );
});

test.each([undefined, "", "1", "never", "2020", "2020-13-45T00:00:00Z"])(
  "%j is no reason to delete",
  (mark) => {
    expect(isExpired(mark, Date.now())).toBe(false);
  },
);

test("only a stack that is not a pull request's may never expire", () => {
  checkTtl("never", { mayBeNever: true });
  expect(expiryAfter("never", 0)).toBeUndefined();
  expect(() => checkTtl("never", { mayBeNever: false })).toThrow(/always expires/);
});

test.each(["", "24", "-1h", "0m", "99999d"])("--ttl %j is refused", (ttl) => {
  expect(() => checkTtl(ttl, { mayBeNever: true })).toThrow(/give a duration/);
});
