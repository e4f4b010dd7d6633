# Made by `python -m minutebook.adapters.slack.manifest`. docs/slack.md says how to use it.
display_information:
  name: Alex
  description: Keeps the team's decisions straight
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Alex
    always_online: true
  shortcuts:
  - name: Propose as a decision
    type: message
    callback_id: propose_message
    description: Put this message up for approval
  slash_commands:
  - command: /minutebook
    description: Run any command; help lists them
    should_escape: true
    usage_hint: COMMAND
  - command: /approve
    description: 'Approve a proposal, or several. With no id: the thread''s, or the only one'
    should_escape: true
    usage_hint: P4
  - command: /new
    description: 'Start a fresh session: nothing said before comes back'
    should_escape: true
  - command: /pack
    description: 'Show what is agreed, proposed and open: now, or at a revision'
    should_escape: true
    usage_hint: r3
  - command: /propose
    description: Propose a decision. Several, one a line, go to review together
    should_escape: true
    usage_hint: TEXT
  - command: /reject
    description: Object to a proposal, which blocks it
    should_escape: true
    usage_hint: P4 REASON
oauth_config:
  scopes:
    bot:
    - app_mentions:read
    - channels:history
    - channels:read
    - chat:write
    - commands
    - files:read
    - files:write
    - groups:history
    - groups:read
    - im:history
    - im:read
    - im:write
    - mpim:history
    - mpim:read
    - reactions:read
    - usergroups:read
    - users:read
settings:
  event_subscriptions:
    bot_events:
    - app_home_opened
    - app_mention
    - channel_deleted
    - channel_id_changed
    - channel_left
    - channel_shared
    - channel_unshared
    - group_deleted
    - group_left
    - member_joined_channel
    - member_left_channel
    - message.channels
    - message.groups
    - message.im
    - message.mpim
    - reaction_added
    - reaction_removed
    - subteam_members_changed
    - subteam_updated
    - user_change
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
