import { CircleAlert, CircleCheck, type IconNode, Info, StickyNote, TriangleAlert } from "lucide";
import { Icon, Markdown } from "../../shared";
import type { ViewProps } from "../types";
import { getOwnProperty, toList, toText } from "../values";

const MARKDOWN_SYNTAX_PATTERN = /[\n#&*<>@[\\_`|~]|\$[^$]*\$|:\/\/|www\./;
const HEADINGS = { h1: "h1", h2: "h2", h3: "h3", h4: "h4", h5: "h5" } as const;
const TONE_ICONS = { neutral: StickyNote, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

export function Text({ props }: ViewProps<"Text">) {
  const Tag = getOwnProperty<"h1">(HEADINGS, toText(props.variant));
  // Strip a "#" prefix if the variant already specifies a heading.
  const source = Tag ? toText(props.text).replace(/^#{1,6} /, "") : toText(props.text);
  // Most text is a label, so "- 5" or "2." alone is not parsed as a Markdown list.
  const content = MARKDOWN_SYNTAX_PATTERN.test(source) ? <Markdown text={source} /> : source;
  return Tag && source ? <Tag class="atlas-ui-heading">{content}</Tag> : content;
}

export function PlainText({ props }: ViewProps<"PlainText" | "Overline" | "Badge">) {
  return toText(props.text);
}

export function Heading({ props }: ViewProps<"Heading">) {
  const Tag = getOwnProperty<"h1">(HEADINGS, `h${toText(props.level)}`) ?? "h3";
  return <Tag class="atlas-ui-heading">{toText(props.text)}</Tag>;
}

export function Callout({ props }: ViewProps<"Callout">) {
  const title = toText(props.title);
  return (
    <>
      <Icon icon={getOwnProperty<IconNode>(TONE_ICONS, toText(props.tone)) ?? Info} />
      <div role="note">
        {title && <div class="atlas-ui-title">{title}</div>}
        {toText(props.text)}
      </div>
    </>
  );
}

export function BulletList({ props }: ViewProps<"BulletList">) {
  const Tag = props.ordered ? "ol" : "ul";
  return (
    <Tag>
      {toList(props.items).map((item, index) => (
        <li key={index}>{toText(item)}</li>
      ))}
    </Tag>
  );
}
