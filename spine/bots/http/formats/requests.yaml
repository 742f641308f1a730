# What each named format sends. The class of the same name reads its answers.
#
# file:      the keys of a bot's file that the format gives. A user's own keys win.
# key:       the header that carries `key`. Authorization gets "Bearer" before it.
# endpoint:  what is added to a base address.
# ends:      how an address ends that is the endpoint already.
# base:      what the path of a base address looks like. With no path at all, it is `root`.
# agents:    where the server lists its models, apps or assistants, for {{agent}}.
# request_like, answer_like: tests by which a request's body or an event gives the format away.
openai:
  endpoint: /chat/completions
  ends: /chat/completions
  base: .*/v\d+(/openai)?
  root: /v1
  agents: {url: /models, names: "data[].id"}
  request_like: messages[0].role && model
  answer_like: choices[0].delta || choices[0].message
  file:
    body: {model: "{{agent}}", messages: "{{messages}}"}

responses:
  endpoint: /responses
  ends: /responses
  base: .*/v\d+
  root: /v1
  agents: {url: /models, names: "data[].id"}
  request_like: input && model
  answer_like: output[?type == 'message'] || type == 'response.output_text.delta'
  file:
    body: {model: "{{agent}}", input: "{{message}}", previous_response_id: "{{session}}"}
    session: response.id || (output != null && id)

a2a:
  request_like: jsonrpc && params.message
  answer_like: jsonrpc && result
  file:
    body:
      jsonrpc: "2.0"
      id: "{{message_id}}"
      method: SendMessage
      params:
        message:
          messageId: "{{message_id}}"
          contextId: "{{session}}"
          role: ROLE_USER
          parts: [{text: "{{message}}"}]
    session: result.[contextId, task.contextId, message.contextId] | [?@] | [0]

ag-ui:
  request_like: threadId && runId && messages
  answer_like: type == 'TEXT_MESSAGE_CONTENT' || type == 'TEXT_MESSAGE_CHUNK'
  file:
    headers: {Accept: text/event-stream}
    stateful: true  # some servers read only the newest message, and find the rest by its thread
    body:
      threadId: "{{conversation_uuid}}"
      runId: "{{message_id}}"
      messages: "{{messages}}"
      state: {}
      tools: []
      context: []
      forwardedProps: {}

ai-sdk:
  endpoint: /api/chat
  request_like: messages[0].parts
  answer_like: type == 'text-delta' && delta
  file:
    stateful: true  # as for ag-ui
    body: {id: "{{conversation_uuid}}", messages: "{{messages}}", trigger: submit-message}

adk:
  endpoint: /run
  ends: /run(_sse)?
  base: .*
  agents: {url: /list-apps, names: "@", needed: true}
  request_like: newMessage || new_message
  answer_like: (invocationId && author) || [0].invocationId
  file:
    open: {url: "BASE/apps/{{agent}}/users/{{conversation_id}}/sessions", session: id}
    body:
      appName: "{{agent}}"
      userId: "{{conversation_id}}"
      sessionId: "{{session}}"
      newMessage: {role: user, parts: [{text: "{{message}}"}]}

langgraph:
  endpoint: /threads/{{session}}/runs/wait
  ends: (/threads/[^/]+)?/runs(/wait|/stream)?
  base: .*
  key: X-Api-Key
  agents: {url: /assistants/search, post: true, names: "[].graph_id", usual: agent}
  request_like: assistant_id && input
  answer_like: messages[?type == 'ai']
  file:
    open: {url: BASE/threads, session: thread_id}
    body:
      assistant_id: "{{agent}}"
      input: {messages: [{role: user, content: "{{message}}"}]}

dify:
  endpoint: /chat-messages
  ends: /chat-messages
  base: .*/v1
  root: /v1
  request_like: query && response_mode
  answer_like: answer != null && contains(['message', 'agent_message', 'message_replace'], event)
  file:
    body:
      query: "{{message}}"
      conversation_id: "{{session}}"
      user: "{{conversation_id}}"
      inputs: {}
      response_mode: streaming  # agents refuse the other mode
    session: conversation_id

rasa:
  endpoint: /webhooks/rest/webhook
  answer_like: recipient_id || [0].recipient_id
  file:
    body: {sender: "{{conversation_id}}", message: "{{message}}"}

flowise:
  request_like: question && (chatId || overrideConfig || streaming != null)
  answer_like: (event == 'token' && data) || (chatMessageId && question)
  file:
    body:
      question: "{{message}}"
      chatId: "{{conversation_uuid}}"
      overrideConfig: {sessionId: "{{conversation_uuid}}"}

n8n:
  request_like: chatInput
  answer_like: type == 'item' && content != null
  file:
    body: {action: sendMessage, sessionId: "{{conversation_id}}", chatInput: "{{message}}"}
