// The arguments of a call, as a person has entered them. There is one copy: the JSON value itself. The form and the
// JSON editors each show a part of it, and an edit replaces only that part.

import { omitKeys } from "../../../core/catalog/json-values.ts";
import { numberFromText } from "../../../core/exact-number.ts";
import { messageOf } from "../../../core/fault.ts";
import { isJsonObject, type Json, type JsonObject, mapValues } from "../../../core/json.ts";
import { stringifyJson } from "../../../core/json-text.ts";
import { parseTypedJson } from "../../data/json-tokens.ts";

/** What is in a number field or a JSON editor. It stays text until the call, since it may be half typed. */
export class TypedText {
  readonly syntax: "number" | "json";
  readonly text: string;

  constructor(syntax: TypedText["syntax"], text: string) {
    this.syntax = syntax;
    this.text = text;
  }
}

/** JSON, of which some parts may still be text. Undefined is an empty field. */
export type Entry = Json | TypedText | Entry[] | EntryGroup | undefined;
export type EntryGroup = { [key: string]: Entry };

export function isGroup(entry: Entry): entry is EntryGroup {
  return isJsonObject(entry) && !(entry instanceof TypedText);
}

/** Sets one member. Emptying a member leaves it out, and emptying the last one empties the group. */
export function withMember(group: EntryGroup, key: string, member: Entry): Entry {
  if (member !== undefined) return { ...group, [key]: member };
  const rest = omitKeys(group as JsonObject, [key]);
  return Object.keys(rest).length === 0 ? undefined : rest;
}

/** Removing the last item empties the list's field. */
export function withoutItem(items: Entry[], index: number): Entry {
  return items.length === 1 ? undefined : items.toSpliced(index, 1);
}

/** The text for a JSON editor. Typed text is put in as it is, so that changing editors loses no mistake either. */
export function entryText(entry: Entry, indent = ""): string {
  if (entry === undefined) return "";
  if (entry instanceof TypedText) return entry.text;
  const inner = `${indent}  `;
  const enclose = (open: string, lines: string[], close: string): string =>
    lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  if (Array.isArray(entry)) {
    const items = entry.map((item) => entryText(item, inner));
    return enclose("[", items, "]");
  }
  if (!isGroup(entry)) return stringifyJson(entry);
  const members = Object.entries(entry).map(
    ([key, one]) => `${JSON.stringify(key)}: ${entryText(one, inner)}`,
  );
  return enclose("{", members, "}");
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** Throws an error whose message completes a sentence about the text. */
function parseTyped({ syntax, text }: TypedText): Json {
  if (syntax === "json") return parseTypedJson(text);
  if (JSON_NUMBER.test(text.trim())) return numberFromText(text.trim());
  throw new Error("is not a number. Write it like 30, -2 or 0.5.");
}

function toJson(entry: Entry, path: string): Json {
  if (entry === undefined) throw new Error(`${path} is empty. Fill it in, or remove it.`);
  if (Array.isArray(entry)) return entry.map((item, index) => toJson(item, itemName(path, index)));
  if (isGroup(entry)) return mapValues(entry, (member, key) => toJson(member, path ? `${path}.${key}` : key));
  if (!(entry instanceof TypedText)) return entry;
  try {
    return parseTyped(entry);
  } catch (error) {
    throw new Error(`${path || "This"} ${messageOf(error)}`);
  }
}

export const itemName = (list: string, index: number): string => `${list} #${index + 1}`;

type Reading<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

/** The JSON that an entry stands for, or a sentence about its first part that stands for none. */
export function readEntry(entry: Entry): Reading<Json> {
  try {
    return { value: toJson(entry, "") };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** What a call would send. */
export function readArguments(entry: Entry): Reading<JsonObject> {
  const { value, problem } = readEntry(entry === undefined ? {} : entry);
  if (problem !== undefined) return { problem };
  return isJsonObject(value) ? { value } : { problem: "The arguments must be a JSON object, in braces." };
}
