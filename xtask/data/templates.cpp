// Instantiates much of the standard library, with exceptions, recursion and a function for AVX2.
#include <algorithm>
#include <functional>
#include <future>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <sstream>
#include <unordered_map>
#include <variant>
#include <vector>

using Value = std::variant<long, double, std::string>;

__attribute__((target("avx2"))) static double total(const std::vector<double> &numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

std::string describe(const std::string &text) {
  std::regex setting("(\\w+)=(\\S+)");
  std::map<std::string, Value> values;
  std::unordered_map<std::string, std::function<Value(const std::string &)>> readers{
      {"count", [](const std::string &word) { return Value(std::stol(word)); }},
      {"ratio", [](const std::string &word) { return Value(std::stod(word)); }}};
  for (std::sregex_iterator match(text.begin(), text.end(), setting), end; match != end; ++match) {
    auto reader = readers.find((*match)[1]);
    values[(*match)[1]] = reader == readers.end() ? Value((*match)[2].str()) : reader->second((*match)[2]);
  }

  std::mt19937 engine(values.size());
  std::normal_distribution<double> normal;
  std::vector<double> numbers(text.size());
  std::generate(numbers.begin(), numbers.end(), [&] { return normal(engine); });
  std::stable_sort(numbers.begin(), numbers.end(), std::greater<>());

  std::ostringstream out;
  for (const auto &[name, value] : values)
    std::visit([&](const auto &held) { out << held << '\n'; }, value);
  out << std::async([&] { return total(numbers); }).get();
  return out.str();
}
