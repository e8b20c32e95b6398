// Fills a table in memory, writes it as a sorted table, and looks keys up in both.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "db/dbformat.h"
#include "db/memtable.h"
#include "leveldb/env.h"
#include "leveldb/filter_policy.h"
#include "leveldb/table.h"
#include "leveldb/table_builder.h"

using namespace leveldb;

struct File : WritableFile, RandomAccessFile {
  std::string bytes;
  Status Append(const Slice &data) override {
    bytes.append(data.data(), data.size());
    return Status::OK();
  }
  Status Close() override { return Status::OK(); }
  Status Flush() override { return Status::OK(); }
  Status Sync() override { return Status::OK(); }
  Status Read(uint64_t offset, size_t size, Slice *result, char *) const override {
    *result = Slice(bytes.data() + offset, size);
    return Status::OK();
  }
};

static std::string key(unsigned number) { return "user" + std::to_string(number * 2654435761u % 1000003); }

static unsigned long run(unsigned long digest) {
  const unsigned keys = 8000;
  InternalKeyComparator order(BytewiseComparator());
  MemTable *memory = new MemTable(order);
  memory->Ref();
  for (unsigned i = 0; i < keys; i++) memory->Add(i + 1, kTypeValue, key(i), std::string(8 + i % 40, 'a' + i % 26));
  for (unsigned i = 0; i < 2 * keys; i += 2) {
    std::string value;
    Status status;
    if (memory->Get(LookupKey(key(i), keys), &value, &status)) digest = digest * 31 + value.size();
  }

  std::unique_ptr<const FilterPolicy> bloom(NewBloomFilterPolicy(10));
  Options options;
  options.comparator = &order;
  options.filter_policy = bloom.get();
  File file;
  TableBuilder builder(options, &file);
  std::unique_ptr<Iterator> entry(memory->NewIterator());
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) builder.Add(entry->key(), entry->value());
  entry.reset();
  memory->Unref();

  Table *table;
  if (!builder.Finish().ok() || !Table::Open(options, &file, file.bytes.size(), &table).ok()) std::abort();
  entry.reset(table->NewIterator(ReadOptions()));
  for (unsigned i = 0; i < keys; i++) {
    entry->Seek(LookupKey(key(i), keys).internal_key());
    if (entry->Valid()) digest = digest * 31 + entry->value()[0];
  }
  entry.reset();
  delete table;
  return digest + file.bytes.size();
}

int main(int argc, char **argv) {
  unsigned long digest = 0;
  for (int round = argc > 1 ? std::atoi(argv[1]) : 1; round > 0; round--) digest = run(digest);
  std::printf("%lu\n", digest);
}
