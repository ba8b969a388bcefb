/** The name under which the tip contract's cursor and gaps are stored. */
export const TIPS_STREAM = "tips";
