-- Made once, in an empty database. docs/storage.md explains it.
create schema if not exists reeve;

create table reeve.about (
  version bigint not null,
  key_name bytea primary key,
  files_mark text
);

create table reeve.nodes (
  id text primary key,
  process text not null,
  address text not null,
  url text not null,
  version text not null,
  authority text not null,
  started_at bigint not null,
  draining boolean not null,
  expires_at timestamptz not null,
  -- So that a node of a release with another format gets no lease.
  format bigint not null check (format = 2),
  -- The past epochs of shards whose calls the node still has in flight.
  carried bytea
) with (fillfactor = 20);

-- The epoch is part of a key, so raising it waits for a commit that checked it, while the other
-- columns change freely.
create table reeve.shards (
  shard bigint primary key,
  epoch bigint not null default 0,
  owner text references reeve.nodes on delete set null,
  directory_version bigint not null default 0,
  unique (shard, epoch)
) with (fillfactor = 20);
insert into reeve.shards (shard) select generate_series(0, 63);

create table reeve.kept (key bytea primary key, value bytea not null) with (fillfactor = 90);
create table reeve.churning (key bytea primary key, value bytea not null)
  with (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0);
create table reeve.expiring (key bytea primary key, value bytea not null, expires_at bigint not null);
create index on reeve.expiring (expires_at);

create function reeve.holds(shards bigint[], epochs bigint[]) returns boolean
language plpgsql as $$
declare
  held bigint;
begin
  perform from reeve.shards s join unnest(shards, epochs) claim (shard, epoch) using (shard, epoch)
    order by s.shard for key share of s;
  get diagnostics held = row_count;
  return held = cardinality(shards);
end $$;

-- A whole group commit. No key is given twice, and ranges are erased first.
create function reeve.commit(
  shards bigint[], epochs bigint[], changed_directories bigint[],
  range_firsts bytea[], range_ends bytea[],
  kept_keys bytea[], kept_values bytea[], kept_erased bytea[],
  churning_keys bytea[], churning_values bytea[], churning_erased bytea[],
  expiring_keys bytea[], expiring_values bytea[], expiring_erased bytea[], expiries bigint[]
) returns boolean language plpgsql as $$
begin
  if not reeve.holds(shards, epochs) then
    return false;
  end if;
  if cardinality(changed_directories) > 0 then
    update reeve.shards set directory_version = directory_version + 1
      where shard = any(changed_directories);
  end if;
  for i in 1 .. cardinality(range_firsts) loop
    case get_byte(range_firsts[i], 1) >> 6
      when 0 then delete from reeve.kept where key >= range_firsts[i] and key < range_ends[i];
      when 1 then delete from reeve.churning where key >= range_firsts[i] and key < range_ends[i];
      else delete from reeve.expiring where key >= range_firsts[i] and key < range_ends[i];
    end case;
  end loop;
  if cardinality(kept_erased) > 0 then
    delete from reeve.kept where key = any(kept_erased);
  end if;
  if cardinality(churning_erased) > 0 then
    delete from reeve.churning where key = any(churning_erased);
  end if;
  if cardinality(expiring_erased) > 0 then
    delete from reeve.expiring where key = any(expiring_erased);
  end if;
  if cardinality(kept_keys) > 0 then
    insert into reeve.kept select unnest(kept_keys), unnest(kept_values)
      on conflict (key) do update set value = excluded.value;
  end if;
  if cardinality(churning_keys) > 0 then
    insert into reeve.churning select unnest(churning_keys), unnest(churning_values)
      on conflict (key) do update set value = excluded.value;
  end if;
  if cardinality(expiring_keys) > 0 then
    insert into reeve.expiring
      select unnest(expiring_keys), unnest(expiring_values), unnest(expiries)
      on conflict (key) do update set value = excluded.value, expires_at = excluded.expires_at;
  end if;
  return true;
end $$;
