import { config } from "../app/config.ts";
import { ButtonLink } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CopyField } from "../ui/copy.tsx";
import styles from "./onboarding.module.css";

export function Share({ slug }: { slug: string }) {
  const qr = `/api/v1/qr/${slug}`;
  return (
    <Card title="Your page is live" lead="Put the link in your bio, or the code on your stream.">
      <CopyField label="Your link" text={`${config.appUrl}/${slug}`} />
      <div className={styles.qr}>
        <img src={qr} alt="QR code of your link" width={192} height={192} />
        <a href={`${qr}/png?width=1024`}>Download as PNG</a>
      </div>
      <div className="grid">
        <ButtonLink href={`/${slug}`} variant="primary" size="large">
          See your page
        </ButtonLink>
        <ButtonLink href="/dashboard" size="large">
          Open your dashboard
        </ButtonLink>
      </div>
    </Card>
  );
}
