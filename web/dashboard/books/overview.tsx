import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { count, figure, money, roundedMoney, shortAddress } from "../../../src/platform/words.ts";
import { answer, api } from "../../api/client.ts";
import type { Me } from "../../api/me.ts";
import { config } from "../../app/config.ts";
import { WalletAvatar } from "../../ui/avatar.tsx";
import { ButtonLink } from "../../ui/button.tsx";
import { Card, Stat } from "../../ui/card.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { Empty, LiveBadge, Loaded, Notice } from "../../ui/states.tsx";
import { membersQuery } from "../billing/members.tsx";
import styles from "../dashboard.module.css";
import { Section } from "../section.tsx";
import { DailyChart } from "./daily-chart.tsx";
import { earned, earningsQuery } from "./earned.ts";
import { HeldShares } from "./held.tsx";
import { TipList } from "./tip-list.tsx";

const params = { query: { limit: 5 } };

export function Overview({ me, isLive }: { me: Me; isLive: boolean }) {
  const share = (
    <>
      <CopyButton text={`${config.appUrl}/${me.slug}`} label="Copy your link" />
      <ButtonLink href={`/${me.slug}`} size="small" variant="primary">
        See your page
      </ButtonLink>
    </>
  );
  return (
    <Section title="Overview" actions={share}>
      <HeldShares wallet={me.walletAddress} />
      <Totals jarId={me.jarId} />
      <DailyChart />
      <div className={`grid ${styles.pair}`}>
        <LatestTips isLive={isLive} />
        <TopSupporters />
      </div>
    </Section>
  );
}

function Totals({ jarId }: { jarId: string }) {
  const { data: earnings } = useQuery(earningsQuery);
  const own = earnings?.jars.find((jar) => jar.jarId === jarId && jar.token === config.tokenId);
  const fromOthers = (earnings ? earned(earnings) : 0n) - (own ? earned(own) : 0n);
  const { data: members } = useQuery(membersQuery);
  const totals = useQuery({
    queryKey: ["books", "totals"],
    queryFn: () => answer(api.GET("/api/v1/analytics/totals")),
  });
  return (
    <Loaded query={totals}>
      {({ totalAmountRaw, totalTips, uniqueSupporters, otherTokens }) => (
        <>
          <div className={styles.stats}>
            {fromOthers > 0n && (
              <Stat
                label="From other jars"
                value={money(fromOthers)}
                note={<Link href="/dashboard/earnings">Your shares</Link>}
              />
            )}
            <Stat label="To your jar" value={money(totalAmountRaw)} note="All time, in USDC" />
            <Stat
              label="Tips"
              value={figure(totalTips)}
              note={
                totalTips > 0 &&
                `${roundedMoney(BigInt(totalAmountRaw) / BigInt(totalTips))} on average`
              }
            />
            <Stat label="Supporters" value={figure(uniqueSupporters)} note="Different wallets" />
            <Stat
              label="Monthly recurring"
              value={members ? roundedMoney(members.monthlyAmountRaw) : "–"}
              note={members && count(members.activeMembers, "member")}
            />
          </div>
          {otherTokens.map(({ token, tipCount, totalAmountRaw }) => (
            <Notice key={token}>
              Not counted here: {count(tipCount, "tip")} in the token{" "}
              <span title={token}>{shortAddress(token)}</span>, of {totalAmountRaw} base units in
              all.
            </Notice>
          ))}
        </>
      )}
    </Loaded>
  );
}

function LatestTips({ isLive }: { isLive: boolean }) {
  const latest = useQuery({
    queryKey: ["books", "latest"],
    queryFn: () => answer(api.GET("/api/v1/analytics/recent", { params })),
  });
  const actions = (
    <>
      <LiveBadge isLive={isLive} />
      <Link href="/dashboard/tips" className="small">
        See all
      </Link>
    </>
  );
  return (
    <Card title="Latest tips" actions={actions}>
      <Loaded query={latest}>{({ tips }) => <TipList tips={tips} />}</Loaded>
    </Card>
  );
}

function TopSupporters() {
  const top = useQuery({
    queryKey: ["books", "top"],
    queryFn: () => answer(api.GET("/api/v1/analytics/top-supporters", { params })),
  });
  return (
    <Card title="Top supporters">
      <Loaded query={top}>
        {({ supporters }) =>
          supporters.length === 0 ? (
            <Empty title="No supporters yet">Those who give the most are listed here.</Empty>
          ) : (
            <ol className={styles.feed}>
              {supporters.map(({ fromAddress, tipCount, totalAmountRaw }) => (
                <li key={fromAddress}>
                  <WalletAvatar address={fromAddress} />
                  <div>
                    <p title={fromAddress}>{shortAddress(fromAddress)}</p>
                    <p className="muted small">{count(tipCount, "tip")}</p>
                  </div>
                  <strong>{money(totalAmountRaw)}</strong>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}
