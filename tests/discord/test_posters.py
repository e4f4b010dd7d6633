async def test_a_passer_by_may_post_unless_the_channel_is_read_only(world, platform):
    assert (await platform.channel(world.general)).may_post(world.sam)
    world.overwrite(world.general, world.everyone, send_messages=False)
    info = await platform.channel(world.general)
    assert (info.may_post(world.sam), info.may_post(world.owner)) == (False, True)


async def test_a_private_thread_goes_by_the_right_to_post_in_threads(world, platform):
    thread = world.private_thread(world.general, world.sam, world.bot)
    world.overwrite(world.general, world.everyone, send_messages=False, send_messages_in_threads=True)
    assert (await platform.channel(thread)).may_post(world.sam)
    world.overwrite(world.general, world.everyone, send_messages=True, send_messages_in_threads=False)
    assert not (await platform.channel(thread)).may_post(world.sam)
