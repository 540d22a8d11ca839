#include "tools/reeve/server/addresses.hpp"

#include "actors/entropy.hpp"
#include "net/gateway/gateway.hpp"
#include "runtime/base/digest.hpp"
#include "tools/reeve/server/certs.hpp"
#include "tools/reeve/server/opening.hpp"

#include <boost/url/parse.hpp>
#include <fmt/core.h>

namespace reeve {
namespace {

struct endpoint {
  std::string host; ///< As it stands in a URL.
  std::uint16_t port = 0;
};

result<endpoint> read_endpoint(std::string_view flag, const std::string& text,
                               std::string_view example) {
  const auto address = boost::urls::parse_authority(text);
  if (!address || address->has_userinfo() || address->port().empty() ||
      (address->port_number() == 0 && address->port() != "0"))
    return fault{
        fmt::format("{} takes HOST:PORT, such as {}, and not \"{}\"", flag, example, text)};
  return endpoint{address->host().empty() ? "0.0.0.0" : address->host(), address->port_number()};
}

} // namespace

result<server_options> to_server_options(const serve_options& options) {
  if (options.tls_cert.empty() != options.tls_key.empty())
    return fault{"--tls-cert and --tls-key must be given together"};
  const auto at = read_endpoint("--listen", options.listen, "127.0.0.1:7338");
  if (!at)
    return at.error();
  return server_options{.host = at->host,
                        .port = at->port,
                        .tls_cert = options.tls_cert,
                        .tls_key = options.tls_key,
                        .max_body_bytes_in_flight = options.memory.request_bodies,
                        .sender_of = api::sender_of,
                        .may_stream = api::may_stream};
}

std::string local_url(const server_options& options, std::uint16_t port) {
  const auto host = options.host == "0.0.0.0" ? "127.0.0.1"
                    : options.host == "[::]"  ? "[::1]"
                                              : options.host;
  return fmt::format("{}://{}:{}", options.tls_cert.empty() ? "http" : "https", host, port);
}

result<std::string> checked_public_url(std::string url) {
  url.erase(url.find_last_not_of('/') + 1);
  const auto parsed = boost::urls::parse_absolute_uri(url);
  if (!parsed || (parsed->scheme() != "http" && parsed->scheme() != "https") ||
      parsed->encoded_host().empty() || parsed->has_query() || url.find('\'') != std::string::npos)
    return fault{fmt::format("--public-url takes a URL such as https://reeve.example.com, and not "
                             "\"{}\"",
                             url)};
  return url;
}

result<cluster_settings> to_cluster_settings(const serve_options& options) {
  cluster_settings settings{options.store, to_hex(random_bytes(8))};
  if (options.cluster_listen.empty() && options.cluster_certs.empty())
    return settings;
  for (const auto& [is_missing, flag] :
       {std::pair{options.store.empty(), "--store"},
        std::pair{options.cluster_listen.empty(), "--cluster-listen"},
        std::pair{options.cluster_certs.empty(), "--cluster-certs"},
        std::pair{options.files.empty(), "--files"}})
    if (is_missing)
      return fault{fmt::format("a node of a cluster also needs {}", flag)};
  const auto at = read_endpoint("--cluster-listen", options.cluster_listen, "10.0.0.5:7339");
  if (!at)
    return at.error();
  const cluster_certs files{options.cluster_certs};
  const auto authority = check_cluster_certs(files);
  if (!authority)
    return authority.error();
  const auto bare = at->host.starts_with('[') ? at->host.substr(1, at->host.size() - 2) : at->host;
  settings.door = {bare, at->port, files.authority, files.certificate, files.key};
  settings.advertised_host = bare == "0.0.0.0" || bare == "::" ? host_name() : at->host;
  settings.authority = *authority;
  return settings;
}

} // namespace reeve
