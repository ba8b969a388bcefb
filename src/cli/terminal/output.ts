export interface Output {
  json?: boolean;
}

export type Cell = string | number | Date | null;

/** Prints `answer` as JSON if that was asked for, and `lines` otherwise. */
export function print({ json }: Output, answer: object, lines: string[]): void {
  console.log(json ? JSON.stringify(answer, null, 2) : lines.join("\n"));
}

/** Aligned columns. A receiver's answer may be in a cell, so nothing there can steer a terminal. */
export function table(rows: Cell[][]): string[] {
  const texts = rows.map((row) => row.map(textOf));
  const widths = texts[0]?.map((_, n) => Math.max(...texts.map((row) => row[n]?.length ?? 0)));
  return texts.map((row) =>
    row
      .map((text, n) => text.padEnd(widths?.[n] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

function textOf(cell: Cell): string {
  if (cell instanceof Date) return cell.toISOString().replace(/\.\d+/, "");
  return String(cell ?? "-").replace(/[\p{Cc}\p{Bidi_Control}]+/gu, " ");
}
