const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** A text's words, each between spaces, without case, accents or invisible characters. */
function spelling(text: string): string {
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Default_Ignorable_Code_Point}\u0300-\u036f]/gu, "")
    .replace(/\p{P}/gu, " ");
  const words = Array.from(segmenter.segment(plain), ({ segment }) => segment.trim());
  return ` ${words.filter(Boolean).join(" ")} `;
}

/** Only whole words and phrases count, so blocking "ass" leaves "bass" alone. */
export function hasBlockedWord(message: string, blocked: string[]): boolean {
  const words = spelling(message);
  return blocked.some((word) => words.includes(spelling(word)));
}
