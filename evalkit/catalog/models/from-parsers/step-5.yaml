title: StepFun Step 5, which vLLM describes as Qwen's XML with white space kept
extends: qwen3-coder
family: step-5
options: {reasoning-parser: step5, tool-call-parser: step5}
# This family cannot turn thinking off.
spelling: |-
  {{ reasoning or "" }}</think>{{ content or "" }}
  {%- for call in calls %}<tool_call>
  <function={{ call.name }}>
  {% for key, value in call.arguments|items %}<parameter={{ key }}>
  {{ value if value is string else value|json }}
  </parameter>
  {% endfor %}</function>
  </tool_call>
  {%- endfor %}
