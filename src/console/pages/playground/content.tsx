// Shows the content of a tool's result. No markup in it is rendered, nothing is fetched and no link is followed.

import { type ReactNode, useEffect, useMemo, useState } from "react";
import { type JsonObject, objectOrEmpty } from "../../../core/json.ts";
import { formatCount } from "../../../core/text/format.ts";
import { CodeBlock, EscapedText } from "../../components/text.tsx";
import { indentJson, isJsonContainer } from "../../data/json-tokens.ts";

/** Formats that hold only pixels. SVG can hold scripts and links, so it is shown as text. */
const PICTURE_TYPE = /^image\/(?:png|jpeg|gif|webp|avif|bmp)$/i;
const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml)\b/i;
/** JSON this short is read at a glance. */
const ONE_LINE_LENGTH = 40;

/** Text from a tool. Many tools answer with JSON on one long line, which is laid out. */
export function ResultText({ text }: { text: string }): ReactNode {
  const shown = useMemo(() => {
    const isPlain = text.length <= ONE_LINE_LENGTH && !text.includes("\\");
    return isPlain || !isJsonContainer(text) ? text : indentJson(text);
  }, [text]);
  return <CodeBlock value={shown || "(empty)"} />;
}

function Unshown({ size }: { size: number }): ReactNode {
  return <p className="muted">{formatCount(size, "byte")}, which cannot be shown here.</p>;
}

function Picture({ bytes, mimeType }: { bytes: Uint8Array<ArrayBuffer>; mimeType: string }): ReactNode {
  const [url, setUrl] = useState<string>();
  const [isBroken, setBroken] = useState(false);
  useEffect(() => {
    const made = URL.createObjectURL(new Blob([bytes], { type: mimeType }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes, mimeType]);
  if (isBroken) return <Unshown size={bytes.length} />;
  return url && <img src={url} alt="From the tool" onError={() => setBroken(true)} />;
}

function Binary({ base64, mimeType }: { base64: string; mimeType: string }): ReactNode {
  const bytes = useMemo(
    () => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
    [base64],
  );
  if (TEXT_TYPE.test(mimeType)) return <ResultText text={new TextDecoder().decode(bytes)} />;
  return PICTURE_TYPE.test(mimeType) ? (
    <Picture bytes={bytes} mimeType={mimeType} />
  ) : (
    <Unshown size={bytes.length} />
  );
}

export function ContentBlock({ block }: { block: JsonObject }): ReactNode {
  if (block.type === "text") return <ResultText text={String(block.text)} />;
  const { uri, mimeType = "", text, blob, data = blob } = objectOrEmpty(block.resource ?? block);
  if (typeof text !== "string" && typeof data !== "string") return <CodeBlock value={block} />;
  return (
    <figure className="stack tight result-part">
      <figcaption className="muted">
        <EscapedText>{[uri, mimeType].filter(Boolean).join(" · ")}</EscapedText>
      </figcaption>
      {typeof text === "string" ? (
        <ResultText text={text} />
      ) : (
        <Binary base64={String(data)} mimeType={String(mimeType)} />
      )}
    </figure>
  );
}
