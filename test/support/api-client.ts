import { testWallet } from "./wallet.ts";

/** Calls the API through `send`. A path is under /api/v1 unless `root` is set. */
export function apiClient(send) {
  async function request(method, path, { token, body, headers = {}, root = false } = {}) {
    const answer = await send({
      method,
      path: root ? path : `/api/v1${path}`,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { "content-type": "application/json" }),
        ...headers,
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const isJson = answer.headers["content-type"]?.includes("json") && answer.text !== "";
    return { ...answer, body: isJson ? JSON.parse(answer.text) : answer.text };
  }

  /** Answers the body of a request that has to succeed. */
  async function expectOk(method, path, options?) {
    const { status, body, text } = await request(method, path, options);
    if (status >= 300) throw new Error(`${method} ${path} answered ${status}: ${text}`);
    return body;
  }

  async function signIn(wallet = testWallet()) {
    const walletAddress = wallet.address;
    const { nonce } = await expectOk("POST", "/auth/challenge", { body: { walletAddress } });
    const body = { walletAddress, signatureHex: wallet.sign(nonce) };
    const { jwt: token } = await expectOk("POST", "/auth/verify", { body });
    const { user } = await expectOk("GET", "/auth/me", { token });
    return { token, wallet, id: user.sub };
  }

  async function addWebhook({ token }, url: string, more = {}) {
    return (await expectOk("POST", "/webhooks", { token, body: { url, ...more } })).webhook;
  }

  return { request, expectOk, signIn, addWebhook };
}

/** The same over real HTTP. */
export function httpClient(origin: string) {
  return apiClient(async ({ method, path, headers, body }) => {
    const answer = await fetch(origin + path, { method, headers, body });
    const text = await answer.text();
    return { status: answer.status, headers: Object.fromEntries(answer.headers), text };
  });
}
