-- Made once, in a database that lacks it. docs/storage.md explains it.
create sequence reeve.blob_numbers;
create table reeve.blobs (
  digest bytea primary key,
  size bigint not null,
  number bigint not null unique
);

-- A blob's chunks are written before its hash is known, and commit only together with its row.
create table reeve.blob_chunks (
  number bigint references reeve.blobs (number) on delete cascade deferrable initially deferred,
  start bigint,
  bytes bytea not null,
  primary key (number, start)
) with (autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02);

create table reeve.blob_uses (
  key bytea,
  digest bytea,
  expires_at bigint not null,
  stamp bigint not null,
  primary key (key, digest)
);
create index on reeve.blob_uses (digest);

-- A pin that is lost costs at most a refused commit, so it is not worth a sync.
create unlogged table reeve.blob_pins (
  number bigint primary key default nextval('reeve.blob_numbers'),
  digests bytea[] not null,
  expires_at timestamptz not null
);

-- Part of a commit. No key is given twice with one digest. False if one of the blobs was swept.
create function reeve.use_blobs(keys bytea[], named bytea[], expiries bigint[], is_import boolean)
returns boolean language plpgsql as $$
begin
  perform from reeve.blobs where digest = any(named) for key share;
  if not is_import and exists (
    select from unnest(named) one (digest)
    where not exists (select from reeve.blobs b where b.digest = one.digest)
      and not exists (select from reeve.blob_uses u where u.digest = one.digest)
  ) then
    return false;
  end if;
  insert into reeve.blob_uses select unnest(keys), unnest(named), unnest(expiries), txid_current()
    on conflict (key, digest) do update set expires_at = excluded.expires_at, stamp = excluded.stamp;
  return true;
end $$;

-- Gives those that it spares. Once it has locked a blob, its next statement sees every commit and
-- pin that found the blob stored, and later ones wait and find it gone.
create function reeve.remove_blobs(unused bytea[]) returns setof bytea language plpgsql as $$
declare
  locked bytea[] := array(select digest from reeve.blobs where digest = any(unused)
                          for update skip locked);
begin
  delete from reeve.blobs b where b.digest = any(locked)
    and not exists (select from reeve.blob_uses u where u.digest = b.digest)
    and not exists (select from reeve.blob_pins p
                    where p.expires_at > clock_timestamp() and b.digest = any(p.digests));
  return query select digest from reeve.blobs where digest = any(unused);
end $$;
