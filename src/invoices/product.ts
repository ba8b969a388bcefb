/** The name under which the engine keeps its events, endpoints and preferences. */
export const PRODUCT = "invoices";
