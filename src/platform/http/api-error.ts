/** An answer other than success. Its code and message are meant for the caller. */
export class ApiError extends Error {
  readonly statusCode: number;
  readonly code: string;

  constructor(statusCode: number, code: string, message: string) {
    super(message);
    this.statusCode = statusCode;
    this.code = code;
  }
}

/** A problem with some input usually continues its name, as "must be text" does. The web app uses this too. */
export function problemSentence(subject: string, problem: string): string {
  const joint = /^(must|may|is|has|cannot|needs)\b/.test(problem) ? " " : ": ";
  return `${subject}${joint}${problem.replace(/\.$/, "")}.`;
}
