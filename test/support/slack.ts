import { startReceiver } from "./receiver.ts";

const PATH = "/services/T00000000/B00000000/the-token";

function isText(object, longest, types = ["plain_text", "mrkdwn"]) {
  const { type, text, emoji, verbatim } = object ?? {};
  const foreign = type === "plain_text" ? verbatim : emoji;
  return (
    types.includes(type) && foreign === undefined && text?.length > 0 && text.length <= longest
  );
}

const isList = (items, longest) =>
  items?.length > 0 && items.length <= 10 && items.every((item) => isText(item, longest));

function isBlock({ type, text, fields, elements }) {
  if (type === "header") return isText(text, 150, ["plain_text"]);
  if (type === "context") return isList(elements, 3000);
  if (type !== "section" || !(text || fields)) return false;
  return (!text || isText(text, 3000)) && (!fields || isList(fields, 2000));
}

/**
 * One Slack incoming webhook on loopback, with Block Kit's limits. It refuses as Slack does: with a
 * status and one word of plain text. Set `refusal` to have it refuse everything.
 */
export async function startSlack() {
  const slack = { url: "", messages: [], requests: [], refusal: undefined };

  function refusalOf({ path, body }) {
    if (slack.refusal) return slack.refusal;
    if (path !== PATH) return [403, "invalid_token"];
    const { text, blocks = [] } = JSON.parse(body);
    if (!text && blocks.length === 0) return [400, "no_text"];
    if (blocks.length > 50 || !blocks.every(isBlock)) return [400, "invalid_blocks"];
  }

  const { url, requests } = await startReceiver((request, response) => {
    const [status = 200, word = "ok", headers] = refusalOf(request) ?? [];
    if (status === 200) slack.messages.push(JSON.parse(request.body));
    response.writeHead(status, { "content-type": "text/html", ...headers }).end(word);
  });
  return Object.assign(slack, { url: url + PATH, requests });
}
