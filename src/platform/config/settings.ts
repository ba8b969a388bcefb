import type { z } from "zod";
import type { EngineSettings } from "./schema.ts";

export type Environment = Record<string, string | undefined>;

export type ValuesOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

type Parsed = ValuesOf<EngineSettings>;
type Derived =
  | "API_BASE_URL"
  | "APP_BASE_URL"
  | "CORS_ALLOWED_ORIGINS"
  | "NETWORK_PASSPHRASE"
  | "SOROBAN_RPC_URL";

/** Each product adds its own to this interface, beside their schemas. */
export interface Settings extends Omit<Parsed, Derived>, Required<Pick<Parsed, Derived>> {}

export type SettingName = keyof Settings;
