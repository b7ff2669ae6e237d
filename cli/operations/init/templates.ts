import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import YAML from "yaml";
import { packageRoot } from "../../../lib/host/folders";
import { InputError } from "../../../lib/model/errors";
import { PUBLISHED_SALT } from "../project";
import { INSTALLED_PACKAGE, type Site } from "./site";

export interface NewFile {
  file: string;
  content: string;
}

/** The files of `templates/<name>` as they are to be in `target`, with each `__KEY__` filled in. */
async function render(
  name: string,
  target: string,
  values: Record<string, string>,
): Promise<NewFile[]> {
  const origin = path.join(packageRoot(), "templates", name);
  const entries = await readdir(origin, { recursive: true, withFileTypes: true });
  const templates = entries
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
  return Promise.all(
    templates.sort().map(async (template) => ({
      file: path.join(target, path.relative(origin, template)),
      content: (await readFile(template, "utf8")).replace(
        /__([A-Z]+)__/g,
        (whole, key: string) => values[key] ?? whole,
      ),
    })),
  );
}

export function projectFiles({ folder, installation, name }: Site): Promise<NewFile[]> {
  const schema = path.join(installation, INSTALLED_PACKAGE, "stack.schema.json");
  return render("project", folder, {
    NAME: YAML.stringify(name, { compat: "yaml-1.1" }).trim(),
    SALT: PUBLISHED_SALT,
    SCHEMA: path.relative(path.join(folder, "stacks"), schema),
  });
}

export function workflowFiles({ folder, repository }: Site): Promise<NewFile[]> {
  const relative = path.relative(repository, folder);
  // In a workflow, other characters may be read as YAML or as an expression.
  if (!/^[\w./-]*$/.test(relative)) {
    throw new InputError(
      `The workflows cannot name the folder ${JSON.stringify(relative)}. Use a folder of letters, digits, "_", "-" and ".", or add --no-workflows.`,
    );
  }
  const FOLDER = relative === "" ? "." : `./${relative}`;
  return render("github", path.join(repository, ".github"), { FOLDER });
}
