select id, customer_id, product, quantity, status, placed_at, updated_at, details ->> 'channel' as channel, tags
from {{ source('raw', 'orders') }}
