import type { Answer } from "../api/client.ts";

const tag = document.querySelector('meta[name="app-config"]') as HTMLMetaElement;

/** The server writes this answer into each page, which saves a round trip. */
export const config = JSON.parse(tag.content) as Answer<"/api/v1/config">;
