import { Lexer, Parser, type CST } from "yaml";

/** A value takes a few tokens: its text, and the marks and spaces around it. */
const TOKENS_OF_A_VALUE = 6;

export interface YamlBounds {
  nesting: number;
  values: number;
  /** The error for a limit that the text passes at this offset. */
  refusal(limit: "nesting" | "values", offset: number): Error;
  onNewLine?: (offset: number) => void;
}

/** Input for the library's composer. The parser is fed by hand, so that it stops at a limit. */
export function* boundedTokens(text: string, bounds: YamlBounds): Generator<CST.Token> {
  const parser = new Parser(bounds.onNewLine);
  bounds.onNewLine?.(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The document and the value at hand are on the stack too.
    if (parser.stack.length > bounds.nesting + 2) throw bounds.refusal("nesting", parser.offset);
    if (++count > bounds.values * TOKENS_OF_A_VALUE) throw bounds.refusal("values", parser.offset);
  }
  yield* parser.end();
}
