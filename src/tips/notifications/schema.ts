/**
 * A creator's events are their notifications. What is stored beside them is the state of reading:
 *
 * - `feeds.read` holds the numbers of the events that were read, as ranges. Each range reaches
 *   down to the notification before it, so neighbours merge, and every gap holds something unread.
 * - `feeds.unread` is kept by triggers, once a statement, so it is exact whoever prunes or publishes.
 * - `feed_reads` says when: for one event, or with `sweep` for all up to it that were still unread.
 * - `feed_mails` says when each was mailed, alone or in a digest. Deliveries are pruned sooner.
 */
export const notificationsSchema = `
  create function is_notification(product text, type text) returns boolean immutable
  return product = 'tips' and type in ('tip.received', 'endpoint.failed', 'endpoint.paused');

  create table feeds (
    recipient text collate "C" primary key,
    unread bigint not null,
    read int8multirange not null default '{}'
  ) with (fillfactor = 50);

  create table feed_reads (
    seq bigint not null,
    read_at timestamptz not null,
    sweep boolean not null,
    recipient text collate "C" not null references feeds on delete cascade,
    primary key (recipient, sweep, seq)
  );

  create table feed_mails (seq bigint primary key, digest_seq bigint, sent_at timestamptz);
  create index feed_mails_unsent on feed_mails (digest_seq) where sent_at is null;

  create function note_mail() returns trigger language plpgsql as $$ begin
    insert into feed_mails (seq, digest_seq, sent_at)
    select seq, new.digest_seq, case when new.state = 'delivered' then new.settled_at end
    from events where seq = new.event_seq and is_notification(product, type)
    on conflict do nothing;
    if new.state = 'delivered' then
      update feed_mails set sent_at = new.settled_at
      where digest_seq = new.event_seq and sent_at is null;
    end if;
    return null;
  end $$;
  create trigger note_mail after update of settled_at on deliveries for each row
    when (new.channel = 'email' and new.state in ('delivered', 'digested'))
    execute function note_mail();

  -- The next two triggers lock feeds in one order, so that publishing and pruning cannot deadlock.
  create function count_notifications() returns trigger language plpgsql as $$ begin
    insert into feeds (recipient, unread)
    select recipient, count(*) from published where is_notification(product, type)
    group by recipient order by recipient
    on conflict (recipient) do update set unread = feeds.unread + excluded.unread;
    return null;
  end $$;
  create trigger count_notifications after insert on events
    referencing new table as published execute function count_notifications();

  create function forget_notifications() returns trigger language plpgsql as $$
  declare
    lost record;
    oldest bigint;
  begin
    delete from feed_mails where seq = any(array(select seq from pruned));
    for lost in
      select recipient, array_agg(seq) as seqs from pruned where is_notification(product, type)
      group by recipient order by recipient
    loop
      perform from feeds where recipient = lost.recipient for update;
      select seq into oldest from events
      where recipient = any(array[lost.recipient]) and is_notification(product, type)
      order by recipient, seq limit 1;

      if oldest is null then
        delete from feeds where recipient = lost.recipient;
      else
        update feeds set
          unread = unread - (select count(*) from unnest(lost.seqs) seq where not read @> seq),
          read = read + int8multirange(int8range(1, oldest))
        where recipient = lost.recipient;
        delete from feed_reads
        where recipient = lost.recipient and sweep in (false, true) and seq < oldest;
      end if;
    end loop;
    return null;
  end $$;
  create trigger forget_notifications after delete on events
    referencing old table as pruned execute function forget_notifications()`;
