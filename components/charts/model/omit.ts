import { refuseFaults } from "../../../lib/model/errors";
import type { Manifest } from "../../../lib/model/kube-object";
import { someOf } from "../../../lib/model/text";

const isOfKind = ({ kind }: Manifest, entry: string): boolean =>
  entry.toLowerCase().startsWith(`${kind.toLowerCase()}/`);

function matches(object: Manifest, entry: string): boolean {
  return isOfKind(object, entry) && entry.slice(object.kind.length + 1) === object.metadata.name;
}

/** The objects that no `Kind/name` entry matches. */
export function withoutOmitted(objects: readonly Manifest[], omit: readonly string[]): Manifest[] {
  return objects.filter((object) => !omit.some((entry) => matches(object, entry)));
}

/** An entry that matches nothing is a typing error, or a sign that the chart renamed the object. */
export function refuseUnmatched(objects: readonly Manifest[], omit: readonly string[]): void {
  const unmatched = omit.filter((entry) => !objects.some((object) => matches(object, entry)));
  refuseFaults(
    unmatched.map((entry) => {
      const similar = objects.filter((object) => isOfKind(object, entry));
      const names = new Set(similar.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
      const has = names.size > 0 ? someOf([...names]) : "no object of that kind";
      return { path: ["omit"], message: `${entry} matches nothing. The release has ${has}.` };
    }),
  );
}
