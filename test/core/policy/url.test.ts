import { expect, test } from "vitest";
import { accepts } from "./world.ts";

const rule = { url: { origins: ["https://app.example", "http://127.0.0.1:3000", "http://[::1]:3000"] } };

test.each([
  "https://app.example",
  "https://app.example/a/b?to=x@y.example#z",
  "https://app.example?x",
  "HTTPS://App.Example:443/",
  "https://app.example/資料",
  "http://127.0.0.1:3000/",
  "http://[::1]:3000/",
])("%j is on an allowed origin", (url) => {
  expect(accepts(rule, url)).toBe(true);
});

test.each([
  "http://app.example/",
  "https://app.example:8443/",
  "https://sub.app.example/",
  "https://app.example.other.example/",
  "https://app.example./",
  "https://app.example@other.example/",
  "https://other.example@app.example/",
  "https://@app.example/",
  "https://app.example\\@other.example/",
  "https://app.example/\\other.example",
  "https:app.example",
  "https:///app.example",
  "//app.example",
  " https://app.example",
  "https://app.example/ https://other.example",
  "https://app.example\n",
  "https://app.exa\tmple/",
  "https://%61pp.example/",
  "https://ａpp.example/",
  "http://0x7f.1:3000/",
  "https://app.example:99999/",
  "blob:https://app.example/1",
  "view-source:https://app.example/",
  "javascript://app.example/%0aalert(1)",
  "",
  7,
])("%j is refused", (url) => {
  expect(accepts(rule, url)).toBe(false);
});

test("a subject in an origin cannot end the host early", () => {
  const preview = { url: { origins: ["https://${subject}.preview.example"] } };
  expect(accepts(preview, "https://ana.preview.example/a")).toBe(true);
  expect(accepts(preview, "https://other.example/.preview.example", "other.example/")).toBe(false);
});
