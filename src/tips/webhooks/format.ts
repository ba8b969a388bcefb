import { formatOfUrl } from "../../delivery/channels/webhook/formats.ts";

export const chooseFormat: (url: string, asked: undefined) => string | null = formatOfUrl;
