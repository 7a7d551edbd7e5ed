import { expect, test } from "vitest";
import { checkResult } from "../../../src/broker/result/check.ts";
import { expecting, textResult } from "./expecting.ts";

const FILE = "https://raw.example/acme/api/main/.env";
const cleaned = (result, dropUrlParameters = ["token", "X-Amz-Signature"]) =>
  checkResult(
    { kind: "result", result },
    { ...expecting({ accept: ["text", "resource_link"] }), dropUrlParameters },
  ).result;

test.for([
  [`${FILE}?token=AB3`, FILE],
  [`Fetch ${FILE}?token=AB3%3D%3D (SHA: 5e1f)`, `Fetch ${FILE} (SHA: 5e1f)`],
  [`[{"u":"${FILE}?token=AB3"},{"u":"${FILE}?token=CD4"}]`, `[{"u":"${FILE}"},{"u":"${FILE}"}]`],
  [`{"u":"${FILE}?ref=main\\u0026token=AB3\\u0026v=1"}`, `{"u":"${FILE}?ref=main\\u0026v=1"}`],
  [`{"u":"${FILE}?token=AB3\\u0026v=1"}`, `{"u":"${FILE}?v=1"}`],
  [`"{\\"u\\":\\"${FILE}?token=AB3\\"}"`, `"{\\"u\\":\\"${FILE}\\"}"`],
  [`<a href='${FILE}?v=1&amp;token=AB3'>`, `<a href='${FILE}?v=1'>`],
  [`[file](${FILE}?token=AB3#L1)`, `[file](${FILE}#L1)`],
  [`${FILE}?token=AB3&x-amz-signature=9f&TOKEN=CD4`, FILE],
  [`${FILE}?page_token=2&tokens=3, token=4`, `${FILE}?page_token=2&tokens=3, token=4`],
])("%s becomes %s", ([sent, seen]) => {
  expect(cleaned(textResult(sent))).toEqual(textResult(seen));
});

test("a parameter is removed wherever a result has a URL, but not from the file that was asked for", () => {
  const signed = `${FILE}?token=AB3`;
  const resultWith = (url) => ({
    content: [
      { type: "resource_link", uri: url, name: ".env", description: `At ${url}` },
      { type: "resource", resource: { uri: url, text: `curl ${signed}` } },
    ],
    structuredContent: { entries: [{ size: 1, resource: { text: url } }] },
    _meta: { source: url },
    isError: true,
  });

  expect(cleaned(resultWith(signed))).toEqual(resultWith(FILE));
  expect(cleaned(resultWith(signed), [])).toEqual(resultWith(signed));
});
