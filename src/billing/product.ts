/** The name under which the engine keeps its events and endpoints. */
export const PRODUCT = "billing";
