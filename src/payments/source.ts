/** The name under which the tip-splitter's cursor and gaps are stored. */
export const TIP_SPLITTER = "tips";
