import asyncio


async def test_more_first_requests_than_connections_set_up_once(resources):
    done = []

    async def work():
        await asyncio.sleep(0.2)
        done.append(await resources.pool.fetchval("SELECT 1"))

    async with asyncio.timeout(60):
        await asyncio.gather(*(resources.once("step", work) for _ in range(3 * resources.pool.get_max_size())))
    assert done == [1]
