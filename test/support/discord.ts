import { startReceiver } from "./receiver.ts";

const PATH = "/api/webhooks/123456789012345678/the-token";
const LONGEST = { title: 256, description: 4096, name: 256, value: 1024, footer: 2048, all: 6000 };

/** Discord does not document its rule for links. Its users report that a host needs a TLD. */
function isLink(url) {
  if (!URL.canParse(url) || url.length > 2048) return false;
  const { protocol, hostname } = new URL(url);
  return /^https?:$/.test(protocol) && /\.[a-z]{2,}$/.test(hostname);
}

function isEmbed({ title = "", description = "", url, fields = [], footer }) {
  const texts = [
    ["title", title],
    ["description", description],
    ["footer", footer?.text ?? ""],
    ...fields.flatMap(({ name, value }) => Object.entries({ name, value })),
  ];
  return (
    (url === undefined || isLink(url)) &&
    fields.length <= 25 &&
    fields.every(({ name, value }) => name && value) &&
    texts.every(([part, text]) => text.length <= LONGEST[part]) &&
    texts.map(([, text]) => text).join("").length <= LONGEST.all
  );
}

/** One Discord webhook on loopback, which refuses with Discord's statuses and error codes. */
export async function startDiscord() {
  const discord = { url: "", embeds: [], requests: [], isDeleted: false };

  function refusalOf({ path, body }) {
    if (discord.isDeleted) return [404, 10015, "Unknown Webhook"];
    if (path !== PATH) return [401, 50027, "Invalid Webhook Token"];
    const { content, embeds = [] } = JSON.parse(body);
    if (!content && embeds.length === 0) return [400, 50006, "Cannot send an empty message"];
    if (embeds.length > 10 || !embeds.every(isEmbed)) return [400, 50035, "Invalid Form Body"];
  }

  const { url, requests } = await startReceiver((request, response) => {
    const [status = 204, code, message] = refusalOf(request) ?? [];
    if (status === 204) discord.embeds.push(...JSON.parse(request.body).embeds);
    response.writeHead(status, { "content-type": "application/json" });
    response.end(code && JSON.stringify({ message, code }));
  });
  return Object.assign(discord, { url: url + PATH, requests });
}
