-- Run this with psql, as a superuser or as a hosted service's master user, who has CREATEROLE and CREATEDB.
-- The passwords come from the environment. Running it again only sets them anew.
\set ON_ERROR_STOP on
-- \getenv would do, but psql 14 lacks it.
\set owner `printf %s "$OWNER_PASSWORD"`
\set controller `printf %s "$CONTROLLER_PASSWORD"`
\set broker `printf %s "$BROKER_PASSWORD"`

select '' in (:'owner', :'controller', :'broker') as unset, current_user as master \gset
\if :unset
  do $$ begin raise 'Set OWNER_PASSWORD, CONTROLLER_PASSWORD and BROKER_PASSWORD in the environment.'; end $$;
\endif

select format('create role %I login password %L', name, password)
from (values ('toolgrant_owner', :'owner'), ('toolgrant_controller', :'controller'), ('toolgrant_broker', :'broker'))
  as wanted (name, password)
where to_regrole(name) is null \gexec
alter role toolgrant_owner password :'owner';
alter role toolgrant_controller password :'controller';
alter role toolgrant_broker password :'broker';

-- Only someone who can become a role may give it a database. From PostgreSQL 16, the creator of a role is a member
-- who cannot.
select format('grant toolgrant_owner to %I', :'master')
where not pg_has_role('toolgrant_owner', case when :SERVER_VERSION_NUM < 160000 then 'member' else 'set' end) \gexec

select $$create database toolgrant owner toolgrant_owner encoding 'UTF8' template template0$$
where not exists (select from pg_database where datname = 'toolgrant') \gexec

set role toolgrant_owner;
revoke all on database toolgrant from public;
grant connect on database toolgrant to toolgrant_controller, toolgrant_broker, :"master";
reset role;

-- On PostgreSQL 14 everybody may create objects in the schema public, and on Azure not even the database's owner may.
\connect toolgrant
select pg_has_role(nspowner, 'usage') as manages, has_schema_privilege('public', oid, 'create') as open
from pg_namespace where nspname = 'public' \gset
\if :manages
  grant usage, create on schema public to toolgrant_owner;
  revoke create on schema public from public;
\elif :open
  \warn 'Every role may create objects in the schema public. Run this file again as the owner of that schema to stop that.'
\endif
