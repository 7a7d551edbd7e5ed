SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.call_guard AS (
	item integer,
	locks text[],
	lineage text[],
	budgets integer[],
	blocks boolean,
	twin text,
	rates text[],
	rate_calls integer[],
	rate_windows integer[],
	approval text
);
CREATE FUNCTION public.admit(versions text[], key_ids text[], invocations uuid[], subjects text[], connectors text[], tools text[], grants text[], lifetimes integer[], bodies text) RETURNS text[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
  verdicts text[];
begin
  if cardinality(versions) = 0 then return '{}'; end if;
  with asked as (
    select a.*, case
      when a.key_id is not null and (
        select k.revoked_at is null and k.expires_at > now() from keys k where k.id = a.key_id
      ) is not true then 'unauthorized'
      when a.version = (select s.version from state_version s) then 'admitted'
      else 'stale'
    end as verdict
    from unnest(
      versions, key_ids, invocations, subjects, connectors, tools, grants, lifetimes,
      string_to_array(bodies, E'\n', '')
    ) with ordinality
      as a (version, key_id, invocation, subject, connector, tool, grant_name, lifetime, body, position)
  ), recorded as (
    insert into events (kind, invocation, subject, connector, tool, grant_name, outcome, body)
    select 'call', invocation, subject, connector, tool, grant_name,
      case when lifetime is null then 'denied' end, body
    from asked where verdict = 'admitted' and body is not null
  ), opened as (
    insert into open_calls (invocation, deadline)
    select invocation, now() + lifetime * interval '1 millisecond'
    from asked where verdict = 'admitted' and lifetime is not null
  )
  select array_agg(verdict order by position) into verdicts from asked;
  return verdicts;
end $$;
CREATE FUNCTION public.admit(versions text[], key_ids text[], run_ids text[], invocations uuid[], subjects text[], connectors text[], tools text[], grants text[], lifetimes integer[], bodies text, guarded json) RETURNS text[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
  verdicts text[];
  lines text[] := string_to_array(bodies, E'\n', '');
  guards call_guard[];
  g call_guard;
begin
  if cardinality(versions) = 0 then return '{}'; end if;
  -- Locks come first: each later statement then sees all that their last holder wrote.
  if guarded is not null then
    guards := array(select one from json_populate_recordset(null::call_guard, guarded) as one);
    perform lock_names(array(select unnest(one.locks) from unnest(guards) as one));
  end if;
  select array_agg(case
    when a.key_id is not null and (
      select k.revoked_at is null and k.expires_at > now() from keys k where k.id = a.key_id
    ) is not true then 'unauthorized'
    when a.run is not null and (
      select r.finished_at is null and r.expires_at > now() from runs r where r.id = a.run
    ) is not true then 'unauthorized'
    when a.version = (select s.version from state_version s) then 'admitted'
    else 'stale'
  end order by a.item) into verdicts
  from unnest(versions, key_ids, run_ids) with ordinality as a (version, key_id, run, item);
  if guards is not null then verdicts := pass_guards(verdicts, guards, run_ids, invocations, lifetimes); end if;
  foreach g in array coalesce(guards, '{}') loop
    continue when verdicts[g.item] <> 'admitted';
    lifetimes[g.item] := 0;
    -- Only now is it known which approval the call has spent, so that joins its receipt here.
    if g.approval is not null then
      lines[g.item] := (
        select format('{"approvalId":%s,"approvedBy":%s,', to_json(a.id), to_json(a.decided_by))
        from approvals a where a.binding = g.approval and a.spent_by = invocations[g.item]
      ) || substr(lines[g.item], 2);
    end if;
  end loop;
  -- A lifetime marks an intent, and is 0 where `pass_guards` has opened the call. No body only asks.
  with admitted as (
    select * from unnest(verdicts, run_ids, invocations, subjects, connectors, tools, grants, lifetimes, lines)
      as a (verdict, run, invocation, subject, connector, tool, grant_name, lifetime, body)
    where verdict = 'admitted' and body is not null
  ), opened as (
    insert into open_calls (invocation, deadline)
    select invocation, clock_timestamp() + lifetime * interval '1 millisecond' from admitted where lifetime > 0
  )
  insert into events (kind, invocation, subject, run, connector, tool, grant_name, outcome, body)
  select 'call', invocation, subject, run, connector, tool, grant_name,
    case when lifetime is null then 'denied' end, body
  from admitted;
  return verdicts;
end $$;
CREATE FUNCTION public.admit_calls(expected_ms double precision, versions text[], key_ids text[], run_ids text[], invocations uuid[], subjects text[], connectors text[], tools text[], grants text[], lifetimes integer[], bodies text, guarded json, doubt_ms double precision) RETURNS text[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
  verdicts text[];
  lines text[] := string_to_array(bodies, E'\n', '');
  guards call_guard[];
  g call_guard;
  name text;
  busy integer[] := '{}';
  moment timestamptz;
begin
  -- Locks come first: each later statement then sees all that their last holder wrote. That is so only at this
  -- isolation level, which cannot be pinned behind a pooler.
  if guarded is not null then
    if current_setting('transaction_isolation') <> 'read committed' then
      raise operator_intervention using message = 'default_transaction_isolation must be read committed';
    end if;
    guards := array(select one from json_populate_recordset(null::call_guard, guarded) as one);
    foreach g in array guards loop
      foreach name in array g.locks loop
        continue when pg_try_advisory_xact_lock(lock_key(name));
        busy := busy || g.item;
        exit;
      end loop;
    end loop;
  end if;
  moment := steady_time(expected_ms);
  select array_agg(case
    when a.key_id is not null and (
      select k.revoked_at is null and k.expires_at > greatest(moment, now()) from keys k where k.id = a.key_id
    ) is not true then 'unauthorized'
    when a.run is not null and (
      select r.finished_at is null and r.expires_at > greatest(moment, now()) from runs r where r.id = a.run
    ) is not true then 'unauthorized'
    when a.version is distinct from (select s.version from state_version s) then 'stale'
    when a.item = any (busy) then 'busy'
    else 'admitted'
  end order by a.item) into verdicts
  from unnest(versions, key_ids, run_ids) with ordinality as a (version, key_id, run, item);
  if guards is not null then
    verdicts := check_guards(verdicts, guards, run_ids, invocations, lifetimes, moment, doubt_ms * interval '1 ms');
    foreach g in array guards loop
      continue when verdicts[g.item] <> 'admitted';
      lifetimes[g.item] := 0;
      -- Only now is it known which approval the call has spent, so that joins its receipt here.
      if g.approval is not null then
        lines[g.item] := (
          select format('{"approvalId":%s,"approvedBy":%s,', to_json(a.id), to_json(a.decided_by))
          from approvals a where a.binding = g.approval and a.spent_by = invocations[g.item]
        ) || substr(lines[g.item], 2);
      end if;
    end loop;
  end if;
  -- Rows with a `lifetime` are intents, and it is 0 where `check_guards` has opened the call. A row without a body
  -- is only a check, and writes nothing.
  with admitted as (
    select * from (
      select unnest(verdicts), unnest(key_ids), unnest(run_ids), unnest(invocations), unnest(subjects),
        unnest(connectors), unnest(tools), unnest(grants), unnest(lifetimes), unnest(lines)
    ) as a (verdict, key_id, run, invocation, subject, connector, tool, grant_name, lifetime, body)
    where verdict = 'admitted' and body is not null
  ), opened as (
    insert into open_calls (invocation, deadline, blocks)
    select invocation, moment + lifetime * interval '1 millisecond', false from admitted where lifetime > 0
  )
  insert into events (kind, invocation, subject, key_id, run, connector, tool, grant_name, outcome, body)
  select 'call', invocation, subject, key_id, run, connector, tool, grant_name,
    case when lifetime is null then 'denied' end, body
  from admitted;
  return verdicts;
end $$;
CREATE FUNCTION public.bump_version() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  update versions set version = gen_random_uuid() where name = tg_argv[0];
  return null;
end $$;
CREATE FUNCTION public.check_guards(verdicts text[], guards public.call_guard[], run_ids text[], invocations uuid[], lifetimes integer[], moment timestamp with time zone, doubt interval) RETURNS text[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  g call_guard;
  ids text[];
  made integer[];
  blocked boolean[];
  twins text[] := '{}';
  place integer;
begin
  select array_agg(r.id), array_agg(r.calls), array_agg((
    select true from open_calls o where o.root = r.id and o.deadline <= moment and o.blocks limit 1
  )) into ids, made, blocked
  from runs r where r.id = any (array(select unnest(one.lineage) from unnest(guards) as one));
  foreach g in array guards loop
    continue when verdicts[g.item] <> 'admitted';
    for i in 1 .. coalesce(cardinality(g.lineage), 0) loop
      if made[array_position(ids, g.lineage[i])] >= g.budgets[i] then verdicts[g.item] := 'budget_exhausted'; end if;
    end loop;
    if blocked[array_position(ids, g.lineage[1])] then verdicts[g.item] := 'run_blocked'; end if;
    if g.twin = any (twins) then verdicts[g.item] := 'twin_open'; end if;
    if verdicts[g.item] = 'admitted' and (coalesce(g.twin, g.approval) is not null or g.rates <> '{}') then
      verdicts[g.item] := spend_guard(g, invocations[g.item], moment, doubt);
    end if;
    continue when verdicts[g.item] <> 'admitted';
    if g.twin is not null then twins := twins || g.twin; end if;
    for i in 1 .. coalesce(cardinality(g.lineage), 0) loop
      place := array_position(ids, g.lineage[i]);
      if place is not null then made[place] := made[place] + 1; end if;
    end loop;
  end loop;
  with counted as (
    update runs r set calls = made[array_position(ids, r.id)]
    where r.id = any (ids) and r.calls < made[array_position(ids, r.id)]
  )
  insert into open_calls (invocation, deadline, run, root, blocks, twin)
  select invocations[item], moment + lifetimes[item] * interval '1 millisecond',
    run_ids[item], lineage[1], blocks, twin
  from unnest(guards) where verdicts[item] = 'admitted';
  return verdicts;
end $$;
CREATE FUNCTION public.key_of_call(key_id text, body text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE(key_id, btrim(NULLIF(split_part(split_part(body, '"keyId":'::text, 2), ','::text, 1), 'null'::text), '"'::text));
CREATE FUNCTION public.lock_briefly(name text) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '100ms'
    AS $$
begin
  perform pg_advisory_xact_lock(lock_key(name));
  return true;
exception when lock_not_available then
  return false;
end $$;
CREATE FUNCTION public.lock_key(name text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN hashtextextended(name, (1953460076)::bigint);
CREATE FUNCTION public.lock_names(names text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  stripe integer;
  own bigint;
begin
  for stripe in select distinct hashtext(name) & 1023 from unnest(names) as name order by 1 loop
    perform pg_advisory_xact_lock(1953460076, stripe);
  end loop;
  for own in select distinct lock_key(name) from unnest(names) as name order by 1 loop
    perform pg_advisory_xact_lock(own);
  end loop;
end $$;
CREATE FUNCTION public.pass_guards(verdicts text[], guards public.call_guard[], run_ids text[], invocations uuid[], lifetimes integer[]) RETURNS text[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  g call_guard;
  ids text[];
  made integer[];
  blocked boolean[];
  twins text[] := '{}';
  place integer;
begin
  select array_agg(r.id), array_agg(r.calls), array_agg((
    select true from open_calls o where o.root = r.id and o.deadline <= (select clock_timestamp()) and o.blocks limit 1
  )) into ids, made, blocked
  from runs r where r.id = any (array(select unnest(one.lineage) from unnest(guards) as one));
  foreach g in array guards loop
    continue when verdicts[g.item] <> 'admitted';
    for i in 1 .. coalesce(cardinality(g.lineage), 0) loop
      if made[array_position(ids, g.lineage[i])] >= g.budgets[i] then verdicts[g.item] := 'budget_exhausted'; end if;
    end loop;
    if blocked[array_position(ids, g.lineage[1])] then verdicts[g.item] := 'run_blocked'; end if;
    if g.twin = any (twins) then verdicts[g.item] := 'twin_open'; end if;
    if verdicts[g.item] = 'admitted' and (coalesce(g.twin, g.approval) is not null or g.rates <> '{}') then
      verdicts[g.item] := spend(g, invocations[g.item]);
    end if;
    continue when verdicts[g.item] <> 'admitted';
    if g.twin is not null then twins := twins || g.twin; end if;
    for i in 1 .. coalesce(cardinality(g.lineage), 0) loop
      place := array_position(ids, g.lineage[i]);
      if place is not null then made[place] := made[place] + 1; end if;
    end loop;
  end loop;
  with counted as (
    update runs r set calls = made[array_position(ids, r.id)]
    where r.id = any (ids) and r.calls < made[array_position(ids, r.id)]
  )
  insert into open_calls (invocation, deadline, run, root, blocks, twin)
  select invocations[item], clock_timestamp() + lifetimes[item] * interval '1 millisecond',
    run_ids[item], lineage[1], blocks, twin
  from unnest(guards) where verdicts[item] = 'admitted';
  return verdicts;
end $$;
CREATE FUNCTION public.preview_guard(expected_ms double precision, guarded json, doubt_ms double precision) RETURNS text
    LANGUAGE plpgsql
    AS $$
declare
  verdicts text[];
  nothing text[] := '{null}';
begin
  verdicts := admit_calls(
    expected_ms, array(select version from state_version), nothing, nothing, array[gen_random_uuid()], nothing,
    nothing, nothing, nothing, '{0}', '', guarded, doubt_ms
  );
  raise sqlstate 'TG000';
exception when sqlstate 'TG000' then
  -- The state changed in between, which like a taken lock means to ask again.
  return replace(verdicts[1], 'stale', 'busy');
end $$;
CREATE FUNCTION public.probe_journal(with_event boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  probe uuid := gen_random_uuid();
begin
  insert into open_calls (invocation, deadline) values (probe, now());
  delete from open_calls where invocation = probe;
  begin
    insert into events (kind, invocation, subject, key_id, connector, tool, grant_name, body)
    select 'call', probe, '', '', '', '', '', repeat(' ', 1800) where with_event;
    raise sqlstate 'TG000';
  exception when sqlstate 'TG000' then
  end;
end $$;
CREATE FUNCTION public.promote_hold() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  update holds set ended_at = null
  where id = (select min(id) from holds where target = old.target and ended_at = 'infinity');
  return null;
end $$;
CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  raise exception '% is append-only', tg_table_name;
end $$;
CREATE FUNCTION public.refuse_unless_pruned() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  if exists (select from removed where seq > (select checkpoint_seq from chain)) then
    raise exception '% is append-only', tg_table_name;
  end if;
  return null;
end $$;
CREATE FUNCTION public.settle(invocations uuid[], outcomes text[], bodies text) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
  if cardinality(invocations) = 0 then return; end if;
  insert into events (kind, invocation, outcome, body)
  select 'outcome', s.invocation, s.outcome, s.body
  from unnest(invocations, outcomes, string_to_array(bodies, E'\n')) as s (invocation, outcome, body)
  where coalesce(
    (select true from open_calls o where o.invocation = s.invocation),
    (select true from events e where e.invocation = s.invocation and e.kind = 'resolution')
  )
  on conflict do nothing;
  delete from open_calls where invocation = any (array(
    select s.invocation from unnest(invocations, outcomes) as s (invocation, outcome)
    where s.outcome <> 'unresolved'
  ));
  if 'unresolved' = any (outcomes) then
    update open_calls set deadline = least(deadline, now()) where invocation = any (invocations);
  end if;
end $$;
CREATE FUNCTION public.settle_calls(expected_ms double precision, invocations uuid[], outcomes text[], bodies text) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  lines text[] := string_to_array(bodies, E'\n');
  written integer;
  unlocked uuid[];
begin
  with closed as (
    delete from open_calls
    where invocation = any (invocations) and deadline > now()
      and outcomes[array_position(invocations, invocation)] <> 'unresolved'
    returning invocation, array_position(invocations, invocation) as item
  )
  insert into events (kind, invocation, outcome, body)
  select 'outcome', invocation, outcomes[item], lines[item] from closed on conflict do nothing;
  get diagnostics written = row_count;
  if written = cardinality(invocations) then return; end if;
  -- The rest are unresolved, overdue or no longer open. An operator who is closing an overdue one is not waited for.
  insert into events (kind, invocation, outcome, body)
  select 'outcome', s.invocation, s.outcome, s.body
  from unnest(invocations, outcomes, lines) as s (invocation, outcome, body)
  where coalesce(
    (select true from open_calls o where o.invocation = s.invocation),
    (select true from events e where e.invocation = s.invocation and e.kind = 'resolution')
  )
  on conflict do nothing;
  unlocked := array(select invocation from open_calls where invocation = any (invocations) for update skip locked);
  delete from open_calls
  where invocation = any (unlocked) and outcomes[array_position(invocations, invocation)] <> 'unresolved';
  update open_calls set deadline = least(deadline, steady_time(expected_ms)) where invocation = any (unlocked);
end $$;
CREATE FUNCTION public.spend(g public.call_guard, invocation uuid) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  moment timestamptz := clock_timestamp();
  used bigint[];
begin
  if g.twin is not null and exists (
    select from open_calls o where o.twin = g.twin and o.deadline > moment - interval '10 minutes'
  ) then return 'twin_open'; end if;
  for i in 1 .. coalesce(cardinality(g.rates), 0) loop
    used[i] := coalesce((select max(u.n) from rate_uses u where u.rate = g.rates[i]), 0);
    if exists (
      select from rate_uses u where u.rate = g.rates[i] and u.n = used[i] + 1 - g.rate_calls[i] and u.until > moment
    ) then return 'rate_limited'; end if;
  end loop;
  if g.approval is not null then
    update approvals set spent_by = invocation where approved and id = (
      select a.id from approvals a
      where a.binding = g.approval and a.spent_by is null and a.approved and a.expires_at > moment limit 1
    );
    if not found then return 'approval_required'; end if;
  end if;
  for i in 1 .. coalesce(cardinality(g.rates), 0) loop
    delete from rate_uses u where u.rate = g.rates[i] and u.n = used[i] + 1 - g.rate_calls[i];
    insert into rate_uses values (g.rates[i], used[i] + 1, moment + g.rate_windows[i] * interval '1 millisecond');
  end loop;
  return 'admitted';
end $$;
CREATE FUNCTION public.spend_guard(g public.call_guard, invocation uuid, moment timestamp with time zone, doubt interval) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  earliest timestamptz := least(moment, moment + doubt, clock_timestamp());
  latest timestamptz := greatest(moment, moment + doubt, clock_timestamp());
  used bigint[];
  ends timestamptz[];
  free_at timestamptz;
  approval text;
begin
  if g.twin is not null and exists (
    select from open_calls o where o.twin = g.twin and o.deadline > earliest - interval '10 minutes'
  ) then return 'twin_open'; end if;
  for i in 1 .. coalesce(cardinality(g.rates), 0) loop
    ends[i] := latest + g.rate_windows[i] * interval '1 millisecond';
    used[i] := coalesce((select max(u.n) from rate_uses u where u.rate = g.rates[i]), 0);
    free_at := (select u.until from rate_uses u where u.rate = g.rates[i] and u.n = used[i] + 1 - g.rate_calls[i]);
    -- Uses that a wrong clock dated in the future count as made now.
    if free_at > ends[i] + interval '5 seconds' then
      with misdated as (delete from rate_uses u where u.rate = g.rates[i] and u.until > ends[i] returning u.rate, u.n)
      insert into rate_uses select m.rate, m.n, ends[i] from misdated m;
    end if;
    if free_at > earliest then return 'rate_limited'; end if;
  end loop;
  if g.approval is not null then
    approval := (
      select a.id from approvals a
      where a.binding = g.approval and a.spent_by is null and a.approved and a.expires_at > latest limit 1
    );
    if approval is null then return 'approval_required'; end if;
    -- Somebody may be deciding it again, and have its row locked.
    update approvals set spent_by = invocation where id = (
      select a.id from approvals a where a.id = approval and a.approved for update skip locked
    );
    if not found then return 'busy'; end if;
  end if;
  for i in 1 .. coalesce(cardinality(g.rates), 0) loop
    delete from rate_uses u where u.rate = g.rates[i] and u.n = used[i] + 1 - g.rate_calls[i];
    insert into rate_uses values (g.rates[i], used[i] + 1, ends[i]);
  end loop;
  return 'admitted';
end $$;
CREATE FUNCTION public.steady_time(expected_ms double precision) RETURNS timestamp with time zone
    LANGUAGE sql
    RETURN CASE WHEN (abs(((date_part('epoch'::text, clock_timestamp()) * (1000)::double precision) - expected_ms)) > (2000)::double precision) THEN to_timestamp((expected_ms / (1000)::double precision)) ELSE clock_timestamp() END;
CREATE FUNCTION public.trail_page(after bigint, through bigint, size integer, bytes integer) RETURNS TABLE(seq bigint, columns json, digest text, hash text)
    LANGUAGE sql STABLE
    SET "TimeZone" TO 'UTC'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
  select e.seq, to_json(e.whole), encode(s.digest, 'hex'), encode(s.hash, 'hex')
  from (
    select e.seq, e as whole from events e where e.seq > after and e.seq <= (
      select max(p.seq) from (
        select n.seq, sum(n.length) over (order by n.seq) - n.length as earlier from (
          select n.seq, octet_length(n.body) as length from events n
          where n.seq > after and n.seq <= through order by n.seq limit size
        ) n
      ) p where p.earlier < bytes
    ) order by e.seq limit size
  ) e
  left join lateral (select s.digest, s.hash from seals s where s.seq = e.seq limit 1) s on true
  order by e.seq
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.approvals (
    id text NOT NULL,
    seq bigint NOT NULL,
    binding text NOT NULL,
    subject text NOT NULL,
    dispatcher text NOT NULL,
    run text,
    request text NOT NULL,
    approvers text[] NOT NULL,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    approved boolean,
    decided_by text,
    decided_at timestamp with time zone,
    reason text,
    spent_by uuid,
    key_id text
);
ALTER TABLE public.approvals ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.approvals_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.call_counts (
    hour timestamp with time zone NOT NULL,
    outcome text NOT NULL,
    calls bigint NOT NULL
);
CREATE TABLE public.chain (
    only_row boolean DEFAULT true NOT NULL,
    checkpoint_seq bigint DEFAULT 0 NOT NULL,
    checkpoint_hash text DEFAULT repeat('0'::text, 64) NOT NULL,
    head_seq bigint DEFAULT 0 NOT NULL,
    head_hash text DEFAULT repeat('0'::text, 64) NOT NULL,
    CONSTRAINT chain_only_row_check CHECK (only_row)
);
CREATE TABLE public.changes (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    action text NOT NULL,
    digest text
);
CREATE TABLE public.commit_holds (
    target text NOT NULL,
    reason text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone
);
CREATE TABLE public.console_sessions (
    hash text NOT NULL,
    key_id text,
    sign_in text,
    targets text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.counted (
    only_row boolean DEFAULT true NOT NULL,
    seq bigint DEFAULT 0 NOT NULL,
    CONSTRAINT counted_only_row_check CHECK (only_row)
);
CREATE TABLE public.credential_checks (
    connector text NOT NULL,
    finding text NOT NULL
);
CREATE TABLE public.credential_uses (
    revision uuid NOT NULL,
    last_used_at timestamp with time zone NOT NULL
);
CREATE TABLE public.credentials (
    id uuid NOT NULL,
    seq bigint NOT NULL,
    connector text NOT NULL,
    origin text NOT NULL,
    source text NOT NULL,
    label text NOT NULL,
    sealed text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    verified_at timestamp with time zone,
    activated_at timestamp with time zone,
    retired_at timestamp with time zone
);
ALTER TABLE public.credentials ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.credentials_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.events (
    seq bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    kind text NOT NULL,
    invocation uuid,
    subject text,
    connector text,
    tool text,
    grant_name text,
    outcome text,
    body text NOT NULL,
    run text,
    key_id text
);
ALTER TABLE public.events ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.generations (
    seq bigint NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    applied_by text NOT NULL,
    revision text,
    summary text,
    created integer NOT NULL,
    updated integer NOT NULL,
    deleted integer NOT NULL,
    author text
);
CREATE TABLE public.head (
    only_row boolean DEFAULT true NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    owner text,
    applied_revision text,
    attempted_revision text,
    refusal text,
    trusted_source text,
    trusted_revision text,
    accepted_rewind text,
    suspension text,
    CONSTRAINT head_only_row_check CHECK (only_row)
);
CREATE TABLE public.holds (
    target text NOT NULL,
    reason text NOT NULL,
    placed_by text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    until_applied boolean DEFAULT false NOT NULL,
    id bigint NOT NULL
);
ALTER TABLE public.holds ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.holds_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.keys (
    id text NOT NULL,
    hash text NOT NULL,
    subject text NOT NULL,
    groups text[] NOT NULL,
    admin boolean NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone
);
CREATE TABLE public.leases (
    name text NOT NULL,
    holder uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.oauth_tokens (
    id text NOT NULL,
    connector text NOT NULL,
    revision uuid,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    sealed text,
    expires_at timestamp with time zone,
    renew_at timestamp with time zone,
    leased_until timestamp with time zone,
    problem text
);
CREATE TABLE public.objects (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    body text NOT NULL,
    digest text GENERATED ALWAYS AS (('sha256:'::text || encode(sha256(decode(replace(body, '\'::text, '\\'::text), 'escape'::text)), 'hex'::text))) STORED NOT NULL,
    file text NOT NULL,
    line integer NOT NULL
);
CREATE TABLE public.observations (
    connector text NOT NULL,
    endpoint text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body text,
    answered text,
    checked_at timestamp with time zone,
    attempted text,
    attempted_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    problem text,
    begun bigint DEFAULT 0 NOT NULL,
    recorded bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.open_calls (
    invocation uuid NOT NULL,
    deadline timestamp with time zone NOT NULL,
    run text,
    root text,
    blocks boolean,
    twin text
);
CREATE TABLE public.rate_uses (
    rate text NOT NULL,
    n bigint NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.runs (
    id text NOT NULL,
    seq bigint NOT NULL,
    hash text NOT NULL,
    lineage text[] NOT NULL,
    root text GENERATED ALWAYS AS (lineage[1]) STORED NOT NULL,
    campaign text,
    dispatcher text NOT NULL,
    groups text[] NOT NULL,
    issuer text,
    key_id text,
    project text NOT NULL,
    repository text,
    role text,
    stage text,
    task text,
    mandate text,
    generation bigint NOT NULL,
    frozen_at timestamp with time zone NOT NULL,
    calls integer DEFAULT 0 NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone
)
WITH (fillfactor='80');
ALTER TABLE public.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.seals (
    seq bigint NOT NULL,
    digest bytea NOT NULL,
    hash bytea NOT NULL
);
CREATE TABLE public.seen_groups (
    subject text NOT NULL,
    groups text[] NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    last_seen timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.versions (
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL
);
CREATE VIEW public.state_version AS
 SELECT ((((( SELECT head.version
           FROM public.head) || ' '::text) || ( SELECT versions.version
           FROM public.versions
          WHERE (versions.name = 'holds'::text))) || ' '::text) || ( SELECT versions.version
           FROM public.versions
          WHERE (versions.name = 'connections'::text))) AS version;
CREATE TABLE public.sync (
    only_row boolean DEFAULT true NOT NULL,
    requested bigint DEFAULT 0 NOT NULL,
    served bigint DEFAULT 0 NOT NULL,
    source text,
    fetched_at timestamp with time zone,
    problem text,
    problem_revision text,
    notices text,
    proposals text,
    CONSTRAINT sync_only_row_check CHECK (only_row)
);
CREATE TABLE public.toolgrant_schema (
    version bigint NOT NULL,
    name text,
    md5 text,
    run_at timestamp with time zone
);
INSERT INTO public.approvals OVERRIDING SYSTEM VALUE VALUES ('c7e796ff618a745b', 1, 'oOTdOBAYM58nRxuQ_eSfVkf4hvwB0Vy_RRnVegYwgLo', 'ana', 'ana', 'aa6f2c4bb929b9e0', '{"connector":"tracker","tool":"list_comments","toolDigest":"sha256:2b1695365e1f7692b733ba4753694f8c52b058472058b773e86a40e5b008fe52","effect":"read","arguments":{"key":"PAY-2"},"grant":"approved","by":[["leads"]],"project":"checkout","repository":"https://github.com/acme/checkout-api","task":null}', '{leads}', '2026-12-31 13:53:05.602278+05:30', '2026-12-31 14:53:05.602278+05:30', NULL, NULL, NULL, NULL, NULL, 'f4c250307fc5');
INSERT INTO public.chain VALUES (true, 0, '0000000000000000000000000000000000000000000000000000000000000000', 17, '12501fd54cfe71e105e99264fede3f311941f789cd32c22102d6f73c38db0e63');
INSERT INTO public.changes VALUES ('Connector', 'tracker', 1, 'create', 'sha256:32ea66e600a0cc019a0ade42bad2392cc93e825962cbe9f1ff6d83000ce3d813');
INSERT INTO public.changes VALUES ('Grant', 'approved', 1, 'create', 'sha256:6477df1853864b8ba0f47c21082a2104d0fcf0977ba7e506fb076553f4be965b');
INSERT INTO public.changes VALUES ('Grant', 'files', 1, 'create', 'sha256:30294c8f12a68c53dc647ff9b57fce3bbb7aa198f73e7d33af6081236e01f9f6');
INSERT INTO public.changes VALUES ('Grant', 'reads', 1, 'create', 'sha256:847fddca66375f40cbf6cff15fb41203bf30312187a06ca21e7522f29f7330e2');
INSERT INTO public.changes VALUES ('Grant', 'runs', 1, 'create', 'sha256:b1a70515f8c7c647e8ef225375d94ba5b26583f94226d18c8c980d62b98b75e9');
INSERT INTO public.changes VALUES ('Issuer', 'corp', 1, 'create', 'sha256:5dac42148017875042418378ec01d9d9764bb4d98d2ec97e96394ae1e9bb22eb');
INSERT INTO public.changes VALUES ('Project', 'checkout', 1, 'create', 'sha256:66ee5e8c736a641a3a643b9f8984257ed9e7cd3cd8ca64e0973f4d6d01dd9647');
INSERT INTO public.changes VALUES ('Review', 'tracker', 1, 'create', 'sha256:088c92eeb98d495a219bc4cb731c72d2e2cf579fcb0cefde5f38b2e74cf8ce77');
INSERT INTO public.counted VALUES (true, 0);
INSERT INTO public.credential_uses VALUES ('b7e5e66e-9d3d-4127-8539-1d5fb4344e8f', '2026-12-31 13:53:04.166533+05:30');
INSERT INTO public.credentials OVERRIDING SYSTEM VALUE VALUES ('b7e5e66e-9d3d-4127-8539-1d5fb4344e8f', 1, 'tracker', 'http://127.0.0.1:46219', 'env:TRACKER', '1', 'v1.8f1ec9359f790d9c.4Hp6h5n-IDyvdz4RbamejZ8wfkfgZkoZHk6WxBl0qpmGImADBzWGz5vZ7f8gHAqP2Ei_pQ', '2026-12-31 13:52:52.988139+05:30', '2026-12-31 13:52:53.37678+05:30', '2026-12-31 13:52:53.37678+05:30', NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 13:52:52.892296+05:30', 'act', NULL, 'local:root', NULL, NULL, NULL, NULL, '{"action":"apply","details":{"generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","revision":null,"created":8,"updated":0,"deleted":0}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-31 13:52:52.988139+05:30', 'act', NULL, 'local:root', NULL, NULL, NULL, NULL, '{"action":"store_credential","details":{"connector":"tracker","revision":"1"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-31 13:52:53.37678+05:30', 'act', NULL, 'controller', NULL, NULL, NULL, NULL, '{"action":"activate_credential","details":{"connector":"tracker","revision":"1"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-31 13:52:54.511651+05:30', 'act', NULL, 'local:root', NULL, NULL, NULL, NULL, '{"action":"key_create","details":{"ttl":"90d","subject":"ana","groups":["payments"],"id":"f4c250307fc5","expiresAt":"2027-03-31T08:22:54.511Z"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-31 13:52:55.901405+05:30', 'act', NULL, 'local:root', NULL, NULL, NULL, NULL, '{"action":"key_create","details":{"ttl":"90d","subject":"ben","id":"0d0295ca99bc","expiresAt":"2027-03-31T08:22:55.901Z"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-31 13:52:57.319466+05:30', 'act', NULL, 'local:root', NULL, NULL, NULL, NULL, '{"action":"key_revoke","details":{"id":"0d0295ca99bc"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-31 13:52:58.733459+05:30', 'call', '01a2cb31-f4f8-77f8-b1f3-4427c91fd453', 'ana', 'tracker', 'get_issue', 'reads', NULL, '{"groups":["payments"],"keyId":"f4c250307fc5","generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","commit":null,"reviewDigest":"sha256:4820f9206c428c1f9d877a33c0d8c29509a9998bb99d6debdf37602779187833","toolDigest":"sha256:ff3f123307d62c6b078a3d9afa6f27a490db11765f899d3cbeb3165aaf4e4102","effect":"read","credentialRevision":"1","argumentDigest":"sha256:1e957fd9f7f247139876908ebead7fa9962e10037bb420acf44712429e259589","argumentNames":["key"],"arguments":{"key":"PAY-1"},"truncated":false}', NULL, 'f4c250307fc5');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-31 13:52:58.774522+05:30', 'outcome', '01a2cb31-f4f8-77f8-b1f3-4427c91fd453', NULL, NULL, NULL, NULL, 'completed', '{"durationMs":221,"isError":false,"resultBytes":58}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (9, '2026-12-31 13:53:00.43887+05:30', 'call', '01a2cb31-fc33-70ef-8020-37ff9e0baea8', 'ana', 'tracker', 'get_issue', 'reads', 'denied', '{"groups":["payments"],"keyId":"f4c250307fc5","generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","commit":null,"reviewDigest":"sha256:4820f9206c428c1f9d877a33c0d8c29509a9998bb99d6debdf37602779187833","toolDigest":"sha256:ff3f123307d62c6b078a3d9afa6f27a490db11765f899d3cbeb3165aaf4e4102","effect":"read","credentialRevision":"1","argumentDigest":"sha256:7485f5cd97e07e5305f20f4ce230e18b01c8b89e0249f837964d2091587965dc","argumentNames":["key"],"arguments":{"key":"HR-é\u0000"},"truncated":false,"code":"argument_not_allowed","cause":"Grant \"reads\" comes closest. The argument \"key\" does not match, and the rule is: key matches PAY-*."}', NULL, 'f4c250307fc5');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (10, '2026-12-31 13:53:01.778878+05:30', 'call', '01a2cb32-013d-743d-ab49-6cc8e89754dc', 'ana', 'tracker', 'create_issue', 'files', NULL, '{"groups":["payments"],"keyId":"f4c250307fc5","generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","commit":null,"reviewDigest":"sha256:4820f9206c428c1f9d877a33c0d8c29509a9998bb99d6debdf37602779187833","toolDigest":"sha256:7d5b35b0ad3039c5f80081aaa8cada368d5d403c364363c8b48555e5b58ce352","effect":"write","credentialRevision":"1","argumentDigest":"sha256:c5d7b35dda0c06cb008f5ed2801f64ee39392c135c76cc9304505d1bb99f93c1","argumentNames":["title"],"arguments":{"title":"Lost"},"truncated":false}', NULL, 'f4c250307fc5');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (11, '2026-12-31 13:53:01.804809+05:30', 'outcome', '01a2cb32-013d-743d-ab49-6cc8e89754dc', NULL, NULL, NULL, NULL, 'unresolved', '{"durationMs":110,"code":"outcome_unknown","cause":"The server answered with JSON-RPC error -32603."}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (12, '2026-12-31 13:53:03.018386+05:30', 'act', NULL, 'ana', NULL, NULL, NULL, NULL, '{"action":"run_start","details":{"ttl":"8h","project":"checkout","repository":"https://github.com/acme/checkout-api","role":"implementer","stage":"implement","id":"aa6f2c4bb929b9e0","parent":null,"campaign":null,"generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","expiresAt":"2026-12-31T16:23:03.018Z"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (13, '2026-12-31 13:53:04.153697+05:30', 'call', '01a2cb32-0a80-717a-8ace-34b8a2a673ca', 'ana', 'tracker', 'get_issue', 'runs', NULL, '{"groups":["payments"],"keyId":"f4c250307fc5","generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","commit":null,"reviewDigest":"sha256:4820f9206c428c1f9d877a33c0d8c29509a9998bb99d6debdf37602779187833","toolDigest":"sha256:ff3f123307d62c6b078a3d9afa6f27a490db11765f899d3cbeb3165aaf4e4102","effect":"read","credentialRevision":"1","argumentDigest":"sha256:588b0e72c92a950b6d8219ecc01c713f2f01e0851706723947177ad4950c96e8","argumentNames":["key"],"arguments":{},"truncated":false,"ofRun":{"dispatcher":"ana","parent":null,"campaign":null,"task":null,"project":"checkout","repository":"https://github.com/acme/checkout-api","role":"implementer","stage":"implement","frozenGeneration":"baf7f781-7345-4d4c-9425-0810e74daf8d","frozenCommit":null}}', 'aa6f2c4bb929b9e0', 'f4c250307fc5');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (14, '2026-12-31 13:53:04.185289+05:30', 'outcome', '01a2cb32-0a80-717a-8ace-34b8a2a673ca', NULL, NULL, NULL, NULL, 'completed', '{"durationMs":120,"isError":false,"resultBytes":58}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (15, '2026-12-31 13:53:05.624929+05:30', 'call', '01a2cb32-1042-758f-ba93-0219e9997bbd', 'ana', 'tracker', 'list_comments', 'approved', 'denied', '{"groups":["payments"],"keyId":"f4c250307fc5","generation":"baf7f781-7345-4d4c-9425-0810e74daf8d","commit":null,"reviewDigest":"sha256:4820f9206c428c1f9d877a33c0d8c29509a9998bb99d6debdf37602779187833","toolDigest":"sha256:2b1695365e1f7692b733ba4753694f8c52b058472058b773e86a40e5b008fe52","effect":"read","credentialRevision":"1","argumentDigest":"sha256:588b0e72c92a950b6d8219ecc01c713f2f01e0851706723947177ad4950c96e8","argumentNames":["key"],"arguments":{},"truncated":false,"ofRun":{"dispatcher":"ana","parent":null,"campaign":null,"task":null,"project":"checkout","repository":"https://github.com/acme/checkout-api","role":"implementer","stage":"implement","frozenGeneration":"baf7f781-7345-4d4c-9425-0810e74daf8d","frozenCommit":null},"approvalId":"c7e796ff618a745b","code":"approval_required","cause":"A Grant asks for approval, and this caller has no unspent approval of exactly this call."}', 'aa6f2c4bb929b9e0', 'f4c250307fc5');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (16, '2026-12-31 13:53:06.291607+05:30', 'act', NULL, 'ana', NULL, NULL, NULL, NULL, '{"action":"run_finish","details":{"id":"aa6f2c4bb929b9e0"}}', NULL, NULL);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (17, '2026-12-31 13:53:06.832992+05:30', 'act', NULL, 'local:root', NULL, NULL, NULL, NULL, '{"action":"revoke","details":{"target":"grant/files","reason":"INC-1"}}', NULL, NULL);
INSERT INTO public.generations VALUES (1, 'baf7f781-7345-4d4c-9425-0810e74daf8d', '2026-12-31 13:52:52.919853+05:30', 'local:root', NULL, NULL, 8, 0, 0, NULL);
INSERT INTO public.head VALUES (true, '8dae20e2-8f12-419e-b508-9d015cc71905', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.holds OVERRIDING SYSTEM VALUE VALUES ('grant/files', 'INC-1', 'local:root', '2026-12-31 13:53:06.832992+05:30', NULL, false, 1);
INSERT INTO public.keys VALUES ('f4c250307fc5', 'e154dfcb1c042fc2bf2306fdc4f5573cbf32c96d4f39c6e9c259c7c87915d1bf', 'ana', '{payments}', false, 'local:root', '2026-12-31 13:52:54.511651+05:30', '2027-03-31 13:52:54.511651+05:30', NULL);
INSERT INTO public.keys VALUES ('0d0295ca99bc', 'bce96c0835b9e5a8eeed56d0da0ea34e7e283d2f19985e11373036a59bb955ab', 'ben', '{}', false, 'local:root', '2026-12-31 13:52:55.901405+05:30', '2027-03-31 13:52:55.901405+05:30', '2026-12-31 13:52:57.319466+05:30');
INSERT INTO public.objects VALUES ('Connector', 'tracker', 1, '{"apiVersion":"toolgrant/v1","kind":"Connector","metadata":{"name":"tracker"},"spec":{"auth":{"revision":"1","rotation":"review","scheme":"Bearer","secret":{"env":"TRACKER"},"type":"bearer"},"discovery":{"maxAge":"5m"},"enabled":true,"headers":{},"limits":{},"transport":"streamable-http","url":"http://127.0.0.1:46219/mcp"}}', DEFAULT, 'connectors/tracker.yaml', 1);
INSERT INTO public.objects VALUES ('Grant', 'approved', 1, '{"apiVersion":"toolgrant/v1","kind":"Grant","metadata":{"name":"approved"},"spec":{"approval":{"by":["leads"]},"arguments":{},"review":"tracker","to":{"project":"checkout"},"tools":[{"arguments":{},"name":"list_comments"}]}}', DEFAULT, 'grants/approved.yaml', 1);
INSERT INTO public.objects VALUES ('Grant', 'files', 1, '{"apiVersion":"toolgrant/v1","kind":"Grant","metadata":{"name":"files"},"spec":{"arguments":{},"review":"tracker","to":{"groups":["payments"]},"tools":[{"arguments":{},"name":"create_issue"}]}}', DEFAULT, 'grants/files.yaml', 1);
INSERT INTO public.objects VALUES ('Grant', 'reads', 1, '{"apiVersion":"toolgrant/v1","kind":"Grant","metadata":{"name":"reads"},"spec":{"arguments":{"key":{"glob":["PAY-*"]}},"review":"tracker","to":{"groups":["payments"]},"tools":[{"arguments":{},"name":"get_issue"}]}}', DEFAULT, 'grants/reads.yaml', 1);
INSERT INTO public.objects VALUES ('Grant', 'runs', 1, '{"apiVersion":"toolgrant/v1","kind":"Grant","metadata":{"name":"runs"},"spec":{"arguments":{},"rate":"60/minute","review":"tracker","to":{"project":"checkout"},"tools":[{"arguments":{},"name":"get_issue"}]}}', DEFAULT, 'grants/runs.yaml', 1);
INSERT INTO public.objects VALUES ('Issuer', 'corp', 1, '{"apiVersion":"toolgrant/v1","kind":"Issuer","metadata":{"name":"corp"},"spec":{"audience":"toolgrant","groupsClaim":"groups","require":{},"subjectClaim":"sub","url":"https://login.acme.example"}}', DEFAULT, 'issuers/corp.yaml', 1);
INSERT INTO public.objects VALUES ('Project', 'checkout', 1, '{"apiVersion":"toolgrant/v1","kind":"Project","metadata":{"name":"checkout"},"spec":{"repositories":{"api":{"url":"https://github.com/acme/checkout-api"}},"roles":{"implementer":{"budget":{"calls":9},"capabilities":["external_mcp"],"onUnresolved":"block","requireSourceState":false,"startedBy":{"groups":["payments"]}}}}}', DEFAULT, 'projects/checkout.yaml', 1);
INSERT INTO public.objects VALUES ('Review', 'tracker', 1, '{"apiVersion":"toolgrant/v1","kind":"Review","metadata":{"name":"tracker"},"spec":{"connector":"tracker","credentialRevision":"1","discovery":"sha256:4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","onChange":"block","tools":{"create_issue":{"accept":["text"],"definition":{"description":"Open an issue.","inputSchema":{"properties":{"key":{"type":"string"},"title":{"type":"string"}},"required":["title"],"type":"object"}},"digest":"sha256:7d5b35b0ad3039c5f80081aaa8cada368d5d403c364363c8b48555e5b58ce352","effect":"write"},"get_issue":{"accept":["text"],"definition":{"description":"Fetch one issue.","inputSchema":{"properties":{"key":{"type":"string"}},"required":["key"],"type":"object"}},"digest":"sha256:ff3f123307d62c6b078a3d9afa6f27a490db11765f899d3cbeb3165aaf4e4102","effect":"read"},"list_comments":{"accept":["text"],"definition":{"description":"List the comments of an issue.","inputSchema":{"properties":{"key":{"type":"string"},"limit":{"type":"integer"}},"required":["key"],"type":"object"}},"digest":"sha256:2b1695365e1f7692b733ba4753694f8c52b058472058b773e86a40e5b008fe52","effect":"read"}},"url":"http://127.0.0.1:46219/mcp"}}', DEFAULT, 'reviews/tracker.yaml', 1);
INSERT INTO public.observations VALUES ('tracker', 'sha256:885f51b259fd836f0ef164fee04cdf61ff98b6f945e1c421d1502ac4caad1c1e', 'dd436f4b-17f4-4110-8377-1dc06b718234', '{"catalog":{"digest":"sha256:7fd3eb97af572e163aadee04e527de88394fe7d96e4b130961c2c05f5c200fdc","tools":[{"name":"create_issue","digest":"sha256:7d5b35b0ad3039c5f80081aaa8cada368d5d403c364363c8b48555e5b58ce352","definition":{"inputSchema":{"type":"object","properties":{"key":{"type":"string"},"title":{"type":"string"}},"required":["title"]},"description":"Open an issue."},"requiresTasks":false},{"name":"get_issue","digest":"sha256:ff3f123307d62c6b078a3d9afa6f27a490db11765f899d3cbeb3165aaf4e4102","definition":{"inputSchema":{"type":"object","properties":{"key":{"type":"string"}},"required":["key"]},"description":"Fetch one issue."},"requiresTasks":false},{"name":"list_comments","digest":"sha256:2b1695365e1f7692b733ba4753694f8c52b058472058b773e86a40e5b008fe52","definition":{"inputSchema":{"type":"object","properties":{"key":{"type":"string"},"limit":{"type":"integer"}},"required":["key"]},"description":"List the comments of an issue."},"requiresTasks":false}]},"quarantines":[]}', 'sha256:e1a3f9407c7873121cf844b5c3f5b6137c8a28e9d8091ee2aba3d931517e3957', '2026-12-31 13:52:53.003+05:30', 'sha256:e1a3f9407c7873121cf844b5c3f5b6137c8a28e9d8091ee2aba3d931517e3957', '2026-12-31 13:52:53.003+05:30', 0, NULL, 1, 1);
INSERT INTO public.open_calls VALUES ('01a2cb32-013d-743d-ab49-6cc8e89754dc', '2026-12-31 13:53:01.811367+05:30', NULL, NULL, false, 'Aq2mJOjed8iG-eRYcYAcewUJbFwylsT5B8AXkK0SJQ0');
INSERT INTO public.rate_uses VALUES ('Jx6p87rI6VZRvr5PJ2RvIyf4LrAXS12inmlPk7-Lutk', 1, '2026-12-31 13:54:04.159503+05:30');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES ('aa6f2c4bb929b9e0', 1, '36dce34dd5f48847e94d5e7518e240fda043838dc35664efaff3c98f4867c5bb', '{aa6f2c4bb929b9e0}', DEFAULT, NULL, 'ana', '{payments}', NULL, 'f4c250307fc5', 'checkout', '{"key":"api","host":"github.com","owner":"acme","name":"checkout-api"}', 'implementer', 'implement', NULL, NULL, 1, '2026-12-31 13:53:03.018386+05:30', 1, '2026-12-31 13:53:03.018386+05:30', '2026-12-31 21:53:03.018386+05:30', '2026-12-31 13:53:06.291607+05:30');
INSERT INTO public.seals VALUES (1, '\xa3cbc48177c47b26e1979047aa81ff35919ec285d1fb14b2f72b4acc4d256fbd', '\xda442ab062e3179330ec37828a73c652eefe0c54b3673c98575f33aa31c2121a');
INSERT INTO public.seals VALUES (2, '\x0aee7bd8aa44d8b78cef050b5b30b0c72d0ed2cf0703898feec474f7fcc53003', '\x0fe53f6d23ca9f5a170ab2eaa63beaebf6e09d64cfa00ef61e641a18a55d10bd');
INSERT INTO public.seals VALUES (3, '\xed1aa1a4c54fd1a3a904403fb77a13038a435c31fe5b335fe45d620ebabf59f1', '\x671df92d8815b08951d15f53554897a934370572849a0d7012f2c327baf4e62e');
INSERT INTO public.seals VALUES (4, '\x350ff8c9690f629b4ee9c4b901077d84c8221b5d4c9ba1f2aab55574ac89360f', '\xbc58413fc6410452a754ad51fe7a808ccfbcf528ef75b6fd15d5b18696d235f8');
INSERT INTO public.seals VALUES (5, '\x96f44b97c511d3a8da0ddc0615a83964d69b053f2015adf097a47028c0e169eb', '\x41af4d9ac451ecd76f22f51dd140f92b486dcf90e847079ca4338d4da0a3a830');
INSERT INTO public.seals VALUES (6, '\x64567531eb4c17f152798f4837e20358fe879e15212c8a216f79a78b2bcb58e5', '\x2019d87332caadbd2a9d8a2d707496dca50f986d7943bc4be499684a7b62080f');
INSERT INTO public.seals VALUES (7, '\xf0bb8fc3eeb8c1c135fc0bfd777aa72fadd5f0b2f2e5027e1be06732adf7f40b', '\xe6848ccd75f088f9f546e0ca6f3aeb152af9518f3b56fde40b5ba76ec0c60ab0');
INSERT INTO public.seals VALUES (8, '\xbd4432b1fd3042866e192a9a6bb4bc2402454a2dd3b3a3851244efb7b6c7821a', '\xaa51284cf0f0c8a50e0c6340690aea48ab3a71bcf39b5a5d7ff318c2177f75c9');
INSERT INTO public.seals VALUES (9, '\x6ce6636a34cd17a1c598416e7750f867574bac1a2296051201ef65758577300f', '\x25218b9edb230ef38d19bf071bf251a668a517ec74dcd5407944d0d0c95dcc4f');
INSERT INTO public.seals VALUES (10, '\x128f1a85365e0004c894cb0d8026ef0b8547ca94334835c49252c45ace233240', '\x14cd9cfa50cab029e1cef6cb7117c2d4b2ded4d29d5ca6b14480e944c94352e1');
INSERT INTO public.seals VALUES (11, '\x6f1fd51ebb73f9941b8a0187083a0fdcbb26b9bd64b63a624b3c49f6066cd2f2', '\xff74650c0ee1fb916dba0a60a11c75d0b6b9ff73d109b3b208807a2190cc4eeb');
INSERT INTO public.seals VALUES (12, '\x00a8df53cb18758bce74a0ed21fc4ecc45dd8320640b2dd0220b33b436f253c6', '\x7a6a3804906921670e262e7b05e6fa238ed70ebc87f6bf151fcd4fc7dabcab2c');
INSERT INTO public.seals VALUES (13, '\x583328e2d4ff32f7114cecf29900c7d7d4a2cb23a25f65b0d91634d3e58d8a1a', '\xaa08fdcaa39316da5d641f98f96ebc2853cdb10c9a85f557ed2c274a490437ec');
INSERT INTO public.seals VALUES (14, '\x383dd1862f6d11ab3210251d7936fa096bc700cb9c7792087d10ed9469862c87', '\xcb04249a72962d025ea96de9d500c9d7cf092f9debadcedb85b62df125819cb4');
INSERT INTO public.seals VALUES (15, '\x660f99b634796b8afc92b6397b8b9acd2928dcdacac76e6ac783295b2bf45df9', '\xfd8bd5b4e4e17e9edbfd8dcd50a96116ed0f31c8a8a803f8956c3d18dac89837');
INSERT INTO public.seals VALUES (16, '\xc65745154efd5e630de0c77bc8db44e03b89f11ce8ce13f3be5550ddcf76e88e', '\x5304e5a5b57a04f089acdc156b561e776e5d456162b06a62652c3ee53203be32');
INSERT INTO public.seals VALUES (17, '\x79885d75b2a94d5011f8cb68a30992025ea9c3841c867517a42b34cd762bb303', '\x12501fd54cfe71e105e99264fede3f311941f789cd32c22102d6f73c38db0e63');
INSERT INTO public.sync VALUES (true, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.toolgrant_schema VALUES (1, 'schema', '4d0d914a920ec1bc9b41ddfa1341b91c', '2026-12-31 13:52:50.864+05:30');
INSERT INTO public.toolgrant_schema VALUES (2, 'runs', '5f25dc09e01cf5b5af89f8308776a777', '2026-12-31 13:52:50.913+05:30');
INSERT INTO public.toolgrant_schema VALUES (3, 'isolation', '34acaa3cb847af373e7aa98a138df223', '2026-12-31 13:52:50.933+05:30');
INSERT INTO public.versions VALUES ('connections', '864348e5-8d6c-4a74-b80d-10c93c9e6896');
INSERT INTO public.versions VALUES ('holds', '89018019-2033-4ec5-8e07-cb79db11da02');
SELECT pg_catalog.setval('public.approvals_seq_seq', 1, true);
SELECT pg_catalog.setval('public.credentials_seq_seq', 1, true);
SELECT pg_catalog.setval('public.events_seq_seq', 17, true);
SELECT pg_catalog.setval('public.holds_id_seq', 1, true);
SELECT pg_catalog.setval('public.runs_seq_seq', 1, true);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_seq_key UNIQUE (seq);
ALTER TABLE ONLY public.call_counts
    ADD CONSTRAINT call_counts_pkey PRIMARY KEY (hour, outcome);
ALTER TABLE ONLY public.chain
    ADD CONSTRAINT chain_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (kind, name, seq);
ALTER TABLE ONLY public.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.counted
    ADD CONSTRAINT counted_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.credential_checks
    ADD CONSTRAINT credential_checks_pkey PRIMARY KEY (connector);
ALTER TABLE ONLY public.credential_uses
    ADD CONSTRAINT credential_uses_pkey PRIMARY KEY (revision);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.generations
    ADD CONSTRAINT generations_id_key UNIQUE (id);
ALTER TABLE ONLY public.generations
    ADD CONSTRAINT generations_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.head
    ADD CONSTRAINT head_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.oauth_tokens
    ADD CONSTRAINT oauth_tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (kind, name, seq);
ALTER TABLE ONLY public.observations
    ADD CONSTRAINT observations_pkey PRIMARY KEY (connector, endpoint);
ALTER TABLE ONLY public.open_calls
    ADD CONSTRAINT open_calls_pkey PRIMARY KEY (invocation);
ALTER TABLE ONLY public.rate_uses
    ADD CONSTRAINT rate_uses_pkey PRIMARY KEY (rate, n);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_seq_key UNIQUE (seq);
ALTER TABLE ONLY public.seals
    ADD CONSTRAINT seals_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.seen_groups
    ADD CONSTRAINT seen_groups_pkey PRIMARY KEY (subject, first_seen);
ALTER TABLE ONLY public.sync
    ADD CONSTRAINT sync_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.toolgrant_schema
    ADD CONSTRAINT toolgrant_schema_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (name);
CREATE INDEX acts ON public.events USING btree (seq) WHERE (kind = 'act'::text);
CREATE INDEX approvals_by_binding ON public.approvals USING btree (binding, expires_at);
CREATE INDEX approvals_waiting ON public.approvals USING btree (dispatcher, expires_at) WHERE (approved IS NOT TRUE);
CREATE INDEX calls_by_connector ON public.events USING btree (connector, seq) WHERE (kind = 'call'::text);
CREATE INDEX calls_by_grant ON public.events USING btree (grant_name, seq) WHERE (kind = 'call'::text);
CREATE INDEX calls_by_key ON public.events USING btree (public.key_of_call(key_id, body), seq) WHERE (kind = 'call'::text);
CREATE INDEX calls_by_run ON public.events USING btree (run, seq) WHERE (run IS NOT NULL);
CREATE INDEX calls_by_subject ON public.events USING btree (subject, seq) WHERE (kind = 'call'::text);
CREATE INDEX calls_by_time ON public.events USING btree (at) WHERE (kind = 'call'::text);
CREATE INDEX calls_by_tool ON public.events USING btree (tool, seq) WHERE (kind = 'call'::text);
CREATE INDEX changes_by_generation ON public.changes USING btree (seq);
CREATE UNIQUE INDEX commit_holds_in_force ON public.commit_holds USING btree (target) WHERE (ended_at IS NULL);
CREATE INDEX console_sessions_by_expiry ON public.console_sessions USING btree (expires_at);
CREATE UNIQUE INDEX events_by_invocation ON public.events USING btree (invocation, kind);
CREATE INDEX events_by_outcome ON public.events USING btree (outcome, seq) WHERE (outcome <> 'completed'::text);
CREATE INDEX further_holds ON public.holds USING btree (target) WHERE (ended_at = 'infinity'::timestamp with time zone);
CREATE UNIQUE INDEX holds_in_force ON public.holds USING btree (target) WHERE (ended_at IS NULL);
CREATE INDEX notable_acts ON public.events USING btree (seq) WHERE ((kind = 'act'::text) AND (split_part(body, '"'::text, 4) <> ALL (ARRAY['run_start'::text, 'run_finish'::text, 'campaign_start'::text, 'sign_in'::text])));
CREATE INDEX open_calls_by_root ON public.open_calls USING btree (root, deadline) WHERE (root IS NOT NULL);
CREATE INDEX open_calls_by_twin ON public.open_calls USING btree (twin) WHERE (twin IS NOT NULL);
CREATE INDEX runs_by_campaign ON public.runs USING btree (campaign) WHERE (campaign IS NOT NULL);
CREATE INDEX runs_by_dispatcher ON public.runs USING btree (dispatcher, started_at);
CREATE INDEX runs_by_root ON public.runs USING btree (root);
CREATE INDEX runs_unfinished ON public.runs USING btree (expires_at) WHERE (finished_at IS NULL);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.changes FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON public.events FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.generations FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON public.seals FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER bump BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.credentials FOR EACH STATEMENT EXECUTE FUNCTION public.bump_version('connections');
CREATE TRIGGER bump BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.holds FOR EACH STATEMENT EXECUTE FUNCTION public.bump_version('holds');
CREATE TRIGGER promote AFTER UPDATE ON public.holds FOR EACH ROW WHEN (((old.ended_at IS NULL) AND (new.ended_at IS NOT NULL))) EXECUTE FUNCTION public.promote_hold();
CREATE TRIGGER pruned_only AFTER DELETE ON public.events REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_pruned();
CREATE TRIGGER pruned_only AFTER DELETE ON public.seals REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_pruned();
ALTER TABLE ONLY public.credential_uses
    ADD CONSTRAINT credential_uses_revision_fkey FOREIGN KEY (revision) REFERENCES public.credentials(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.oauth_tokens
    ADD CONSTRAINT oauth_tokens_revision_fkey FOREIGN KEY (revision) REFERENCES public.credentials(id) ON DELETE CASCADE;
