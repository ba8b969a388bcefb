/**
 * The body of a migration: to change the function, replace it in a new one.
 *
 * A claim costs what it takes, not what is queued. It hops through the index of ready deliveries
 * from one endpoint to the next, and reads only the head of each one's queue. Leased rows stay at
 * that head until they settle, so every process counts the same requests against an endpoint's cap.
 *
 * It returns a row for each endpoint that it took from, then a row for each delivery.
 */
export const claimFunction = `
  create function claim_deliveries(
    for_channel text, lease_ms integer, after_endpoint integer, slots integer,
    failing_slots integer, usual_cap integer, failing_cap integer, caps jsonb, retries_first boolean
  ) returns table (
    "endpointId" integer, endpoint json, "eventSeq" bigint, "batchSeq" bigint, version integer,
    attempts smallint, "queuedAt" timestamptz, "eventId" text, "eventType" text, product text,
    recipient text, payload text
  )
  language plpgsql
  -- Its plans are kept, and a queue's statistics are always out of date. For the same reason, some
  -- conditions below avoid equality, so that only the intended index gives their order.
  set plan_cache_mode = force_generic_plan set jit = off set enable_memoize = off
  set enable_seqscan = off set enable_bitmapscan = off
  set enable_hashjoin = off set enable_mergejoin = off
  as $$
  #variable_conflict use_column
  declare
    target record;
    size integer;  -- Events in one request.
    weight integer;  -- Slots that a full request takes.
    cap integer; busy integer; room integer;  -- In requests.
    first_new bigint; first_waiting bigint;
    fresh tid[]; retries tid[]; queue tid[]; members tid[]; locked tid[];
    span int8range; used integer; cost integer;
    taken tid[] := '{}'; spans int8range[] := '{}';  -- The rows to lease, and the batch of each.
    taken_before integer; paused integer[] := '{}';
  begin
    -- A process that freezes while it reads the result must not keep its locks.
    perform set_config('tcp_user_timeout', '20s', true);

    for target in
      with recursive turns (id) as (
        select after_endpoint
        union all
        select (
          select endpoint_id from deliveries
          where state = 'ready' and channel = for_channel and endpoint_id > turns.id
          order by endpoint_id limit 1
        ) from turns where id is not null
      )
      select turns.id, found.* from turns left join lateral (
        select product, recipient, address, secret, headers, format, confirmed, ordered, channels,
          channels_by_type as "channelsByType", not_before as "notBefore",
          previous_secret as "previousSecret", previous_secret_until as "previousSecretUntil",
          failing_since is not null as failing, paused_by is not null as paused,
          case when format is null then batch_size end as "batchSize"
        from endpoints left join preferences using (recipient, product)
        where id = turns.id limit 1
      ) found on true
      where turns.id > after_endpoint and (caps ->> turns.id::text) is distinct from '0'
    loop
      exit when slots <= 0;
      -- Another process is claiming for it. Endpoints share 256 locks, as the server has only so many.
      continue when not pg_try_advisory_xact_lock(hashtext(for_channel), target.id % 256);

      size := coalesce(target."batchSize", 1);
      weight := ceil(size / 10.0);
      cap := coalesce((caps ->> target.id::text)::integer, greatest(usual_cap / weight, 1));
      if target.failing then cap := least(cap, failing_cap); end if;
      if target.ordered then cap := 1; end if;

      select count(distinct coalesce(lower(batch), event_seq)) filter (where leased),
        array_agg(ctid order by event_seq) filter (where not leased),
        min(event_seq) filter (where not leased)
      into busy, fresh, first_new
      from (
        select ctid, event_seq, batch, (leased_until > now()) is true as leased from deliveries
        where state = 'ready' and channel = for_channel and endpoint_id = target.id
          and backlog < true
        order by backlog, event_seq limit cap * size
      ) head;
      room := least(cap - busy, (slots + weight - 1) / weight);
      if target.failing then room := least(room, (failing_slots + weight - 1) / weight); end if;
      continue when room <= 0;

      -- Read before the retries: a row that becomes due in between would otherwise be in neither.
      if target.ordered then
        select event_seq into first_waiting from deliveries
        where state = 'waiting' and endpoint_id = any(array[target.id])
        order by endpoint_id, event_seq limit 1;
      end if;

      -- A retry that passed older events would, once leased, be out of the head that is counted.
      retries := array(
        select ctid from (
          select ctid, event_seq from deliveries
          where state = 'ready' and channel = for_channel and endpoint_id = target.id
            and backlog > false
          order by backlog, event_seq limit room * size
        ) head where target.ordered or (event_seq > first_new) is not true);
      fresh := coalesce(fresh, '{}');

      if target.ordered then
        queue := array(
          select ctid from deliveries where ctid = any(fresh || retries)
            and (coalesce(lower(batch), event_seq) > first_waiting) is not true
          order by event_seq + 0 limit size);  -- Sorted here, not by a walk of the primary key.
      else
        -- New events and retries get half of the room each, and whatever the other leaves.
        retries := retries[:greatest(
          (room + retries_first::integer) / 2 * size, room * size - cardinality(fresh))];
        queue := fresh[:room * size - cardinality(retries)] || retries;
      end if;

      -- One pass for each batch, or a single one for an endpoint that takes none.
      taken_before := cardinality(taken);
      while room > 0 and cardinality(queue) > 0 loop
        span := null;
        if target."batchSize" is null then
          members := queue;
          used := cardinality(queue);
        else
          select batch into span from deliveries where ctid = queue[1];
          if span is null then
            -- A new batch ends before the first row that has one already.
            select array_agg(place), int8range(min(event_seq), max(event_seq), '[]'), max(nth)
            into members, span, used
            from (
              select place, nth, event_seq, count(batch) over (order by nth) as batched
              from unnest(queue[:size]) with ordinality next (place, nth)
              join deliveries on ctid = place
            ) next where batched = 0;
            exit when members is null;
          else
            -- It may have been sent before, so it goes whole, with the members that still wait.
            members := array(
              select ctid from deliveries
              where state = 'ready' and channel = for_channel and endpoint_id = target.id
                and backlog in (false, true) and batch = span
                and event_seq >= lower(span) and event_seq < upper(span)
              union all
              select ctid from deliveries
              where state = 'waiting' and endpoint_id = target.id and batch = span
                and event_seq >= lower(span) and event_seq < upper(span));
            queue := array(
              select place from unnest(queue) place where place not in (select unnest(members)));
            used := 0;
          end if;
        end if;
        queue := queue[used + 1:];

        locked := array(
          select free.ctid from unnest(members) place cross join lateral (
            select ctid from deliveries
            where ctid = place and settled_at is null and (leased_until > now()) is not true
            for update skip locked
          ) free);
        exit when span is not null and cardinality(locked) < cardinality(members);
        taken := taken || locked;
        spans := spans || array_fill(span, array[cardinality(locked)]);
        room := room - 1;
        cost := ceil(cardinality(locked) / case when span is null then 1 else 10.0 end);
        slots := slots - cost;
        if target.failing then failing_slots := failing_slots - cost; end if;
      end loop;

      if cardinality(taken) > taken_before and target.address is not null then
        if target.paused then paused := paused || target.id; end if;
        "endpointId" := target.id;
        endpoint := to_json(target);
        return next;
      end if;
    end loop;

    return query
    update deliveries set state = 'ready', backlog = false, batch = lease.span,
      leased_until = now() + lease_ms * interval '1 millisecond', version = version + 1
    from unnest(taken, spans) lease (place, span)
    left join lateral (
      select id, type, product, recipient, payload from events
      where seq = (select event_seq from deliveries where ctid = lease.place) limit 1
    ) event on true
    where deliveries.ctid = lease.place
    returning endpoint_id, null::json, event_seq, lower(batch), version, attempts,
      case when endpoint_id = any(paused) then queued_at end,
      event.id, event.type, event.product, event.recipient, event.payload;
  end $$`;
