import { config } from "../app/config.ts";
import { Frame } from "../app/page.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CHANNELS_IN_WORDS, HAS_EMAIL_OR_SMS } from "../ui/channels.ts";
import styles from "./home.module.css";

const TIPS = {
  title: "Tips that go straight to your wallet",
  lead: "One link for your supporters. They pay in USDC on Stellar, and it is yours in seconds.",
  start: { href: "/onboarding", label: "Create your page" },
  features: {
    "No middleman": "A tip moves from their wallet to yours. There is no payout to wait for.",
    "Split as it is paid":
      "Give up to 20 wallets a share. The band, the editor and the guest are paid with you.",
    "Hear every tip": `Get it live on your stream, and by ${CHANNELS_IN_WORDS}.`,
  },
};

const INVOICES = {
  title: "Know when an invoice moves",
  lead: "Hear when your invoices are funded, paid or nearly due.",
  start: { href: "/invoices", label: "Set up alerts" },
  features: {
    "Your channels": `Get each alert by ${CHANNELS_IN_WORDS}.`,
    ...(HAS_EMAIL_OR_SMS && { "Your hours": "Set quiet hours, or gather alerts into a digest." }),
    "No password": "Your wallet is your account.",
  },
};

export default function HomePage() {
  const { title, lead, start, features } = config.products.tips ? TIPS : INVOICES;
  return (
    <Frame title={title} width="medium">
      <div className={styles.hero}>
        <h1>{title}</h1>
        <p>{lead}</p>
        <div className="row">
          <ButtonLink href={start.href} variant="primary" size="large">
            {start.label}
          </ButtonLink>
          {config.sandbox && (
            <ButtonLink href="/demo" size="large">
              See the demo page
            </ButtonLink>
          )}
        </div>
      </div>
      <div className="grid">
        {Object.entries(features).map(([name, text]) => (
          <Card key={name} title={name} lead={text} />
        ))}
      </div>
      <p className={styles.developers}>
        Building on it? Read the <a href="/api/docs">API reference</a>.
      </p>
    </Frame>
  );
}
