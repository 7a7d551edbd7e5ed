-- JSON that came from people or upstreams is stored as text: PostgreSQL's JSON functions refuse \u0000.

create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception '% is append-only', tg_table_name;
end $$;

-- Desired state ------------------------------------------------------------------------------------

-- `id` is random, so a restored database cannot issue it again; `seq` only gives the order.
create table generations (
  seq bigint primary key,
  id uuid not null unique default gen_random_uuid(),
  at timestamptz not null default now(),
  applied_by text not null,
  revision text,
  summary text,
  created integer not null,
  updated integer not null,
  deleted integer not null
);
create trigger append_only before update or delete or truncate on generations
  for each statement execute function refuse_change();

-- A generation is the latest change to each object up to its `seq`. No digest means deleted.
create table changes (
  kind text collate "C",
  name text collate "C",
  seq bigint,
  action text not null,
  digest text,
  primary key (kind, name, seq)
);
create index changes_by_generation on changes (seq);
create trigger append_only before update or delete or truncate on changes
  for each statement execute function refuse_change();

-- The RFC 8785 form of each change's manifest. A row counts only while its digest is the change's,
-- so one that is edited or added by hand is never enforced.
create table objects (
  kind text collate "C",
  name text collate "C",
  seq bigint,
  body text not null,
  digest text not null generated always as (
    'sha256:' || encode(sha256(decode(replace(body, E'\\', E'\\\\'), 'escape')), 'hex')
  ) stored,
  file text not null,
  line integer not null,
  primary key (kind, name, seq)
);

-- Whoever changes this row, or adds a generation, compares and swaps `version`.
create table head (
  only_row boolean primary key default true check (only_row),
  version uuid not null default gen_random_uuid(),
  owner text,
  applied_revision text,
  attempted_revision text,
  refusal text,
  trusted_source text,
  trusted_revision text,
  accepted_rewind text,
  suspension text
);
insert into head default values;

-- What a commit that was not applied plainly took away. Changed together with `head`.
create table commit_holds (
  target text not null,
  reason text not null,
  at timestamptz not null default now(),
  ended_at timestamptz
);
create unique index commit_holds_in_force on commit_holds (target) where ended_at is null;

create table sync (
  only_row boolean primary key default true check (only_row),
  requested bigint not null default 0,
  served bigint not null default 0,
  source text,
  fetched_at timestamptz,
  problem text,
  problem_revision text,
  notices text,
  proposals text
);
insert into sync default values;

create table leases (
  name text primary key,
  holder uuid not null,
  expires_at timestamptz not null
);

-- What git does not hold ---------------------------------------------------------------------------

-- Apart from `head`, so that a hold never waits for an apply's lock.
create table versions (
  name text primary key,
  version uuid not null default gen_random_uuid()
);
insert into versions (name) values ('holds'), ('connections');

-- What a broker's cached state must equal for a call to be admitted.
create view state_version as
select (select version from head)
  || ' ' || (select version from versions where name = 'holds')
  || ' ' || (select version from versions where name = 'connections') as version;

create function bump_version() returns trigger language plpgsql as $$
begin
  update versions set version = gen_random_uuid() where name = tg_argv[0];
  return null;
end $$;

-- Ended holds stay, for questions about the past.
create table holds (
  target text not null,
  reason text not null,
  placed_by text not null,
  at timestamptz not null default now(),
  ended_at timestamptz
);
create unique index holds_in_force on holds (target) where ended_at is null;
create trigger bump before insert or update or delete or truncate on holds
  for each statement execute function bump_version('holds');

-- `origin` is where the secret was meant to go: a stored secret never follows a Connector to a new host.
-- `source` is where it was read. Revisions are retired when their Connector is deleted.
create table credentials (
  id uuid primary key,
  seq bigint generated always as identity,
  connector text not null,
  origin text not null,
  source text not null,
  label text not null,
  sealed text not null,
  created_at timestamptz not null default now(),
  verified_at timestamptz,
  activated_at timestamptz,
  retired_at timestamptz
);
create trigger bump before insert or update or delete or truncate on credentials
  for each statement execute function bump_version('connections');

-- What the last look at each secret's source found, for processes that cannot read it.
create table credential_checks (
  connector text primary key,
  finding text not null
);

-- `endpoint` is a digest of all that can change what a server lists: URL, headers and credential.
create table observations (
  connector text,
  endpoint text,
  version uuid not null default gen_random_uuid(),
  body text,
  answered text,
  checked_at timestamptz,
  attempted text,
  attempted_at timestamptz,
  failures integer not null default 0,
  problem text,
  primary key (connector, endpoint)
);

create table keys (
  id text primary key,
  hash text not null unique,
  subject text not null,
  groups text[] not null,
  admin boolean not null,
  created_by text not null,
  created_at timestamptz not null default now(),
  expires_at timestamptz not null,
  revoked_at timestamptz
);

-- The trail ----------------------------------------------------------------------------------------

-- `call` is an intent or a refusal, `outcome` settles an intent, and `act` is administration.
create table events (
  seq bigint generated always as identity primary key,
  at timestamptz not null default now(),
  kind text not null,
  invocation uuid,
  subject text,
  connector text,
  tool text,
  grant_name text,
  outcome text,
  body text not null
);
create unique index events_by_invocation on events (invocation, kind);
create index calls_by_subject on events (subject, seq) where kind = 'call';
create index calls_by_connector on events (connector, seq) where kind = 'call';
create index events_by_outcome on events (outcome, seq) where outcome <> 'completed';
create index acts on events (seq) where kind = 'act';
create trigger append_only before update or delete or truncate on events
  for each statement execute function refuse_change();

-- Intents that are pending or unresolved.
create table open_calls (
  invocation uuid primary key,
  deadline timestamptz not null
);

-- One round trip and one commit for many calls. A lifetime marks an intent; no body only asks.
-- These are functions because their plans are then cached with no prepared statement for a pooler to lose.
create function admit(
  versions text[], key_ids text[], invocations uuid[], subjects text[], connectors text[], tools text[],
  grants text[], lifetimes integer[], bodies text
) returns text[] language plpgsql set plan_cache_mode = force_generic_plan as $$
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

-- Safe to repeat. `open_calls` is nearly empty when planned and full of dead rows when used, hence no scans.
create function settle(invocations uuid[], outcomes text[], bodies text)
returns void language plpgsql
set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
begin
  if cardinality(invocations) = 0 then return; end if;
  insert into events (kind, invocation, outcome, body)
  select 'outcome', s.invocation, s.outcome, s.body
  from unnest(invocations, outcomes, string_to_array(bodies, E'\n')) as s (invocation, outcome, body)
  where (select true from open_calls o where o.invocation = s.invocation)
  on conflict do nothing;

  delete from open_calls where invocation = any (array(
    select s.invocation from unnest(invocations, outcomes) as s (invocation, outcome)
    where s.outcome <> 'unresolved'
  ));
end $$;
