import { expect, test } from "vitest";

import { errorText } from "./client";

test("a detail is shown as it stands", () => {
  expect(errorText({ detail: "Not found.", code: "missing" })).toBe("Not found.");
});

test("field errors name their fields, however deep", () => {
  const body = { marks: [{}, { end_ms: ["Too late."] }], non_field_errors: ["Try again."] };
  expect(errorText(body)).toBe("marks: end_ms: Too late. Try again.");
});
