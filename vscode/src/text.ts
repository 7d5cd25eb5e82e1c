/**
 * Keeps a user's text literal. Labels draw `$(name)` as an icon, and notifications make a link of
 * `[text](command:…)`. They share no escape, so an invisible space breaks both.
 */
export function literal(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Words a notification. */
export function notice(problem: unknown): string {
  return `shout: ${literal(messageOf(problem))}`;
}
