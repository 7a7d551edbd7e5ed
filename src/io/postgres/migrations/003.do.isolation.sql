-- Discovery ----------------------------------------------------------------------------------------

-- An endpoint's discoveries are numbered as they begin, because a clock can step back. `begun` is the last number
-- that was given out, and `recorded` that of the discovery whose catalog is stored.
alter table observations add column begun bigint not null default 0, add column recorded bigint not null default 0;
