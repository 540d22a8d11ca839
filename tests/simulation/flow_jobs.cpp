#include "tests/simulation/flow_jobs.hpp"

namespace reeve::simulation {
namespace {

// Its three branches may cost six cents together, which is more than the tightest cap.
constexpr std::string_view dispatch = R"yaml(
run_title: "{{ stimulus.order }}"
steps:
  - {id: count, state: {add: count}}
  - {id: legs, code: "return ['near', 'far', 'later'];"}
  - {id: names, code: "return steps.legs.output.map(leg => `${stimulus.order}-${leg}`);"}
  - id: later
    call:
      automation: courier
      wait: false
      with: {name: "{{ steps.names.output[2] }}", tidy: "{{= Math.random() < 0.2 }}"}
  - id: all
    parallel:
      near:
        - id: near
          call:
            automation: courier
            with: {name: "{{= steps.names.output[0] }}", tidy: "{{ stimulus.tidy }}"}
      far:
        - {id: rest, wait: {for: 5ms}}
        - id: far
          timeout: 40s
          call: {automation: courier, with: {name: "{{ steps.names.output[1] }}", tidy: false}}
      own:
        - id: insure
          if: "{{= steps.legs.output.length == 3 }}"
          http:
            method: POST
            url: "http://127.0.0.1:9/insure?deed-{{ stimulus.order }}-insure"
            cost_usd: 0.02
        - {id: count-orders, state: {append: count-orders, value: "{{ stimulus.order }}"}}
output: "{{= steps.count.output }}"
on_failure:
  - id: undo
    if: stimulus.cleans == true
    http:
      method: POST
      url: "http://127.0.0.1:9/undo?deed-{{= sha256(run.id).slice(0, 12) }}-undo"
      json: {cause: "{{ run.error.cause }}"}
  - {id: count-failures, if: stimulus.cleans == true, state: {add: count-failures}}
)yaml";

// Both branches end in the same deed, so a retry that takes the other one after a write shows.
constexpr std::string_view courier = R"yaml(
run_title: "{{ stimulus.name }}"
steps:
  - id: way
    choose:
      - if: "{{= Math.random() < 0.4 }}"
        steps:
          - id: carry
            retry: {attempts: 2}
            http:
              method: POST
              url: "http://127.0.0.1:9/carry?deed-{{ stimulus.name }}-carry"
              json: {chance: "{{= Math.random() }}"}
              cost_usd: 0.02
      - steps:
          - id: label
            http: {url: "http://127.0.0.1:9/look?deed-{{ stimulus.name }}-label", response: file}
          - id: pack
            call:
              automation: packer
              with:
                parcel: "{{ stimulus.name }}"
                tidy: "{{ stimulus.tidy }}"
                label: "{{ steps.label.output.body }}"
  - {id: count, state: {add: count}}
  - {id: done, if: stimulus.tidy != true, stop: "{{ steps.way.output }}"}
  - {id: tidy, http: {method: DELETE, url: "http://127.0.0.1:9/wipe?deed-{{ stimulus.name }}-wipe"}}
)yaml";

constexpr std::string_view packer = R"yaml(
run_title: "{{ stimulus.parcel }}-box"
concurrency: {limit: 2}
steps:
  - id: rounds
    repeat:
      every: 2s
      max: 3
      until: "{{= steps.count.output % 2 == 0 }}"
      steps:
        - {id: count, state: {add: count}}
        - id: wrap
          http: {method: POST, url: "http://127.0.0.1:9/wrap?deed-{{ steps.count.output }}-wrap"}
  - id: carry
    http:
      method: POST
      url: "http://127.0.0.1:9/carry?deed-{{ stimulus.parcel }}-carry"
      multipart: {label: "{{ stimulus.label }}"}
      cost_usd: 0.02
  - id: tidy
    if: stimulus.tidy == true
    http: {method: DELETE, url: "http://127.0.0.1:9/wipe?deed-{{ stimulus.parcel }}-wipe"}
)yaml";

constexpr std::string_view billing = R"yaml(
run_title: "{{ stimulus.order }}"
steps:
  - {id: lines, code: "return stimulus.customers.map(id => ({id, cents: 100 * id}));"}
  - id: all
    approval:
      message: "Charge {{= steps.all.items.length }} customers?"
      edit: [cents]
      drop: true
      quorum: 2
      expires_after: 100s
      escalate: {after: 15s, to: [role:admin]}
      on_reject: continue
    each:
      items: "{{ steps.lines.output }}"
      once_by: "{{= `deed-${item.id}-charge` }}"
      concurrency: 2
      steps:
        - id: charge
          http:
            method: POST
            url: "http://127.0.0.1:9/charge?deed-{{ item.id }}-charge"
            json: {id: "{{ item.id }}", cents: "{{= item.cents }}"}
            cost_usd: 0.01
        - {id: count, state: {add: count}}
)yaml";

// The keys are taken after a wait, so that runs take them in decisions of their own, side by side.
constexpr std::string_view mailing = R"yaml(
run_title: "{{ stimulus.order }}"
steps:
  - {id: rest, wait: {for: 1ms}}
  - id: all
    each:
      items: "{{ stimulus.customers }}"
      once_by: "deed-{{ item }}-mail"
      batch: 2
      steps:
        - id: mail
          http:
            method: POST
            url: http://127.0.0.1:9/mail
            json: {to: "{{= item.map(id => `deed-${id}-mail`) }}"}
        - {id: count, state: {append: count, value: "{{ item }}"}}
)yaml";

// It is deleted while it is both a caller and a child.
constexpr std::string_view fleeting = R"yaml(
run_title: "{{ stimulus.order }}"
steps:
  - {id: rest, wait: {for: 2ms}}
  - {id: send, call: {automation: courier, with: {name: "{{= stimulus.order }}-last", tidy: false}}}
)yaml";

constexpr std::string_view visitor = R"yaml(
run_title: "{{ stimulus.order }}"
steps:
  - {id: visit, call: {automation: fleeting, with: {order: "{{ stimulus.order }}-visit"}}}
)yaml";

} // namespace

const std::map<std::string, std::string_view>& flow_definitions() {
  static const std::map<std::string, std::string_view> all{{"dispatch", dispatch},
                                                           {"billing", billing},
                                                           {"mailing", mailing},
                                                           {"fleeting", fleeting},
                                                           {"visitor", visitor}};
  return all;
}

const std::map<std::string, std::string_view>& called_definitions() {
  static const std::map<std::string, std::string_view> all{{"courier", courier},
                                                           {"packer", packer}};
  return all;
}

} // namespace reeve::simulation
