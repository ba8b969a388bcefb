import { z } from "zod";

export const codeField = z
  .string()
  .overwrite((text) => text.replace(/[\s-]/g, ""))
  .regex(/^\d{6}$/, "must be the six digits that we sent");
