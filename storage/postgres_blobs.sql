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
);
