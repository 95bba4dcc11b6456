// marked's GFM lexers, with maths blocks, without HTML blocks, and with limits on parsing cost.
import { Lexer, type Links, type Token, Tokenizer, type Tokens } from "marked";
import { MATH_BLOCK_START, readMathBlock } from "./findMath";
import { parseSafeUrl } from "./urls";

const MAX_DEPTH = 12;
const MAX_COLUMNS = 100;
const UNDERLINE_NEARBY = /^(?:[^\n]+\n){1,10} {0,3}[=-]/;

const getFirstLine = (source: string) => source.split("\n", 1)[0] as string;
const createTextToken = (text: string): Tokens.Text => ({ type: "text", raw: text, text });

class ChatTokenizer extends Tokenizer {
  private quoteDepth = 0;

  /** HTML is rendered as text, so this block rule parses maths instead. */
  override html(source: string) {
    return readMathBlock(source, this.lexer.state.lastToken) as Tokens.HTML | undefined;
  }

  /** Definitions are not rendered, so a footnote or a line like "[Note]: important" must not match. */
  override def(source: string) {
    const token = /^ {0,3}\[[^^]/.test(source) ? super.def(getFirstLine(source)) : undefined;
    return token && parseSafeUrl(token.href) ? token : undefined;
  }

  /** After a lazy continuation line marked recurses here directly, bypassing the lexer's depth counter. */
  override blockquote(source: string) {
    const token = this.quoteDepth++ < MAX_DEPTH ? super.blockquote(source) : undefined;
    this.quoteDepth--;
    return token;
  }

  /** Every row is padded to the header's width. */
  override table(source: string) {
    const tooWide = getFirstLine(source).split("|").length > MAX_COLUMNS + 2;
    return tooWide ? undefined : super.table(source);
  }

  /** In a list item, marked would search from each line to the end of the paragraph. */
  override lheading(source: string) {
    return UNDERLINE_NEARBY.test(source) ? super.lheading(source) : undefined;
  }
}

/** Adds maths blocks to the lookahead in `rule` that lists the lines that interrupt a paragraph. */
const addMathTerminator = (rule: RegExp) =>
  new RegExp(rule.source.replace("\\n(?!", (list) => `${list}${MATH_BLOCK_START}|`));
const { gfm } = Lexer.rules.block;
const blockRules = {
  ...gfm,
  paragraph: addMathTerminator(gfm.paragraph),
  lheading: addMathTerminator(gfm.lheading),
};

class DepthLimitedLexer extends Lexer {
  private depth = 0;

  constructor() {
    super({ gfm: true, breaks: true, tokenizer: new ChatTokenizer() });
    this.tokenizer.rules.block = blockRules;
  }

  override blockTokens<List extends Token[]>(source: string, tokens?: List, clipped?: boolean): List {
    return this.lexNested(source, tokens, (output) => super.blockTokens(source, output, clipped)) as List;
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    return this.lexNested(source, tokens, (output) => super.inlineTokens(source, output));
  }

  private lexNested(source: string, tokens: Token[] = [], lex: (tokens: Token[]) => void): Token[] {
    if (this.depth++ <= MAX_DEPTH) lex(tokens);
    else tokens.push(createTextToken(source));
    this.depth--;
    return tokens;
  }
}

/** Returns the block tokens of `source`, with inline text unparsed, and its link definitions. */
export function lexBlocks(source: string): { tokens: Token[]; links: Links } {
  const lexer = new DepthLimitedLexer();
  return { tokens: lexWithFallback(source, () => lexer.blockTokens(source, [])), links: lexer.tokens.links };
}

export function lexInline(source: string, links: Links): Token[] {
  const lexer = new DepthLimitedLexer();
  lexer.tokens.links = links;
  return lexWithFallback(source, () => lexer.inlineTokens(source));
}

/** marked can throw, as when a huge block overflows the stack of a regular expression. */
function lexWithFallback(source: string, lex: () => Token[]): Token[] {
  try {
    return lex();
  } catch {
    return [createTextToken(source)];
  }
}
