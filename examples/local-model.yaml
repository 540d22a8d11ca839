# A model on this machine, behind any OpenAI-compatible server. With llama.cpp:
#
#   llama-server -hf Qwen/Qwen3-0.6B-GGUF --port 8080 --ctx-size 8192
#   reeve apply -f examples/local-model.yaml
#
# For a hosted model, change base_url, model and price, and add
#   api_key: "{{ secrets.MODEL_KEY }}"
kind: model
name: default # Agent steps use this one unless they name another.
api: openai_chat
base_url: http://127.0.0.1:8080/v1
model: qwen3
price: {input: 0, output: 0} # Dollars for a million tokens.
max_output_tokens: 1024
context_tokens: 8192
