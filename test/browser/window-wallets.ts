// Albedo and xBull on the web, each of which opens a window of its own site. The app runs their
// real client libraries, and the windows are answered here in the messages that those expect.
import { Transaction } from "@stellar/stellar-sdk/base";
import nacl from "tweetnacl";

const WINDOW = `<!doctype html><button disabled>Approve</button><script type="module">
  const button = document.querySelector("button");
  addEventListener("message", ({ data }) => {
    button.onclick = async () => opener.postMessage(await walletAnswer(location.href, data), "*");
    button.disabled = false;
  });
  opener.postMessage(await walletGreeting(location.href), "*");
</script>`;

const base64 = (bytes) => Buffer.from(bytes).toString("base64");
const bytes = (text) => Buffer.from(text, "base64");

function albedo({ address, signTransaction }) {
  return {
    greeting: () => ({ albedo: { protocol: 3 } }),
    answer(_url, { __reqid, intent, xdr }) {
      const signed = intent === "tx" && { signed_envelope_xdr: signTransaction(xdr) };
      return { albedoIntentResult: { __reqid, intent, pubkey: address, ...signed } };
    },
  };
}

function xBull({ address, signTransaction, signMessage }) {
  const { publicKey, secretKey } = nacl.box.keyPair();
  const appKey = (url) => bytes(url.searchParams.get("public"));
  function seal(url, type, content) {
    const nonce = nacl.randomBytes(24);
    const box = nacl.box(Buffer.from(JSON.stringify(content)), nonce, appKey(url), secretKey);
    const sealed = { message: base64(box), oneTimeCode: base64(nonce) };
    return { type, success: true, publicKey: base64(publicKey), ...sealed };
  }
  const answers = {
    XBULL_CONNECT: () => ({ publicKey: address }),
    XBULL_SIGN: ({ xdr }) => ({ xdr: signTransaction(xdr) }),
    XBULL_SIGN_MESSAGE: ({ message }) => ({ signedMessage: signMessage(message) }),
  };
  return {
    greeting: (url) =>
      seal(url, "XBULL_INITIAL_RESPONSE", { providedSession: url.searchParams.get("session") }),
    answer(url, { type, message, oneTimeCode }) {
      const opened = nacl.box.open(bytes(message), bytes(oneTimeCode), appKey(url), secretKey);
      return seal(url, `${type}_RESPONSE`, answers[type](JSON.parse(Buffer.from(opened))));
    },
  };
}

/** Playwright's own calls count as presses for Chromium's blocker, so this one is stricter. */
function blockWindowsWithoutPress() {
  const open = window.open.bind(window);
  window.open = (...args) => (window.event?.type === "click" ? open(...args) : null);
}

/** For a tab's `before`: both wallets hold `key`, and sign for the network of `passphrase`. */
export function windowWallets(key, passphrase) {
  const signer = {
    address: key.publicKey(),
    signMessage: (message) => base64(key.signMessage(message)),
    signTransaction(envelope) {
      const transaction = new Transaction(envelope, passphrase);
      transaction.sign(key);
      return transaction.toXdr();
    },
  };
  const wallets = { "albedo.link": albedo(signer), "wallet.xbull.app": xBull(signer) };
  const ask =
    (what) =>
    (href, message = undefined) =>
      wallets[new URL(href).host][what](new URL(href), message);

  return async (page) => {
    const context = page.context();
    await context.exposeFunction("walletGreeting", ask("greeting"));
    await context.exposeFunction("walletAnswer", ask("answer"));
    await context.route(
      ({ host }) => host in wallets,
      (route) => route.fulfill({ contentType: "text/html", body: WINDOW }),
    );
    await page.addInitScript(blockWindowsWithoutPress);
  };
}

/** Presses a button that opens the wallet's window, and returns the window. */
export async function openWindow(page, button = "Confirm in your wallet") {
  const [window] = await Promise.all([page.waitForEvent("popup"), page.press(button)]);
  return {
    close: () => window.close(),
    async approve() {
      const approval = window.getByRole("button", { name: "Approve", disabled: false });
      await approval.waitFor();
      // The app closes the window as soon as it has the answer, which can be before a click returns.
      await Promise.all([window.waitForEvent("close"), approval.click().catch(() => undefined)]);
    },
  };
}

export async function approveIn(page, button?: string) {
  await (await openWindow(page, button)).approve();
}
