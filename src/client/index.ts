export * from "./billing-events.ts";
export * from "./construct-event.ts";
export * from "./construct-events.ts";
export * from "./construct-tip-event.ts";
export * from "./notifications.ts";
export type { HeaderValue, RawBody, RequestHeaders, VerifyOptions } from "./signed-body.ts";
export * from "./standard-secret.ts";
export * from "./verification-error.ts";
