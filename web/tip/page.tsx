import { useQuery } from "@tanstack/react-query";
import { isBadLink } from "../api/error.ts";
import { NotFound } from "../app/not-found.tsx";
import { Frame } from "../app/page.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Card } from "../ui/card.tsx";
import { nameOf } from "../ui/name.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { Feed } from "./feed.tsx";
import { type Creator, tipPageQuery } from "./query.ts";
import { TipForm } from "./tip-form.tsx";
import styles from "./tip.module.css";

export default function TipPage({ params: { slug } }: { params: { slug: string } }) {
  const page = useQuery(tipPageQuery(slug));
  if (isBadLink(page.error)) return <NotFound />;
  return (
    <Frame title={`Support ${page.data ? nameOf(page.data.creator) : slug}`} width="medium">
      <Loaded query={page}>
        {({ creator, recentTips }) => (
          <>
            <Profile creator={creator} />
            <div className={styles.columns}>
              <Card title={`Support ${nameOf(creator)}`}>
                <Jar creator={creator} />
              </Card>
              <Feed slug={creator.slug} tips={recentTips} />
            </div>
          </>
        )}
      </Loaded>
    </Frame>
  );
}

function Profile({ creator }: { creator: Creator }) {
  return (
    <div className={styles.profile}>
      <div className={styles.cover} />
      <Avatar name={nameOf(creator)} url={creator.avatarUrl} size={96} />
      <h1 dir="auto">{nameOf(creator)}</h1>
      {creator.displayName && <p className="muted">@{creator.slug}</p>}
      {creator.bio && (
        <p className={styles.bio} dir="auto">
          {creator.bio}
        </p>
      )}
    </div>
  );
}

function Jar({ creator }: { creator: Creator }) {
  switch (creator.jar.status) {
    case "verified":
      return <TipForm key={creator.id} creator={creator} />;
    case "unregistered":
      return <Empty title="Not taking tips yet">This tip jar is still being set up.</Empty>;
    case "owned_by_another":
      return (
        <Empty title="Tips are turned off">
          The jar {creator.jarId} belongs to another wallet, so a tip would not reach{" "}
          {nameOf(creator)}.
        </Empty>
      );
  }
}
