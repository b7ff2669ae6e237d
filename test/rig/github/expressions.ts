// The part of GitHub's expression language that our workflows use, translated to JavaScript.
export type Contexts = Record<string, any>;

const TOKEN = /\s*('[^']*'|[a-z_]\w*\(|[a-z_][\w.*-]*|[=!]=|&&|\|\||[!(),])/iy;

function follow(value: any, [key, ...rest]: string[]): any {
  if (key === undefined) return value ?? "";
  return key === "*" ? value.map((each: any) => follow(each, rest)) : follow(value?.[key], rest);
}

export function evaluate(expression: string, contexts: Contexts, failed = false): any {
  const functions = {
    always: () => true,
    cancelled: () => false,
    failure: () => failed,
    contains: (list: string[], item: string) => list.includes(item),
    fromJSON: JSON.parse,
  };
  const tokens = new RegExp(TOKEN, "giy");
  const code = expression.trim().replace(tokens, (_, token: string) => {
    if (/^\w+\($/.test(token)) return `functions.${token}`;
    if (!/^\w/.test(token)) return token;
    const path = token.split(".");
    if (!(path[0] in contexts)) throw new Error(`${token}: there is no such context here`);
    return JSON.stringify(follow(contexts, path));
  });
  return new Function("functions", `return ${code}`)(functions);
}

export function fill(text: unknown, contexts: Contexts): string {
  return String(text).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => String(evaluate(inner, contexts)));
}

export function fillAll(values: object = {}, contexts: Contexts): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([k, v]) => [k, fill(v, contexts)]));
}

/** An `if` that names no status holds only while nothing has failed. */
export function holds(condition: string | undefined, contexts: Contexts, failed: boolean): boolean {
  if (failed && !/\b(always|cancelled|failure)\(/.test(condition ?? "")) return false;
  const expression = condition?.replace(/^\$\{\{(.*)\}\}$/, "$1");
  return expression === undefined || Boolean(evaluate(expression, contexts, failed));
}
