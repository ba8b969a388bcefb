export function nameOf(creator: { displayName: string | null; slug: string }): string {
  return creator.displayName ?? `@${creator.slug}`;
}
