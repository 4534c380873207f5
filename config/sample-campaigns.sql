-- The campaigns that tools/run starts with. Budgets are in currency, and bids are CPM.
-- Each has a size to itself, so that none takes another's traffic.

INSERT INTO targets (id, name) VALUES (1, 'Everything');

INSERT INTO campaigns (id, name, total_budget, budget_limit_daily, budget_limit_hourly) VALUES
  (1, 'Flash sale', 1.50, NULL, NULL),
  (2, 'Coffee', 500, 50, 4),
  (3, 'Running shoes', 250, NULL, NULL),
  (4, 'Film trailer', 1000, 100, NULL),
  (5, 'Next season', 100, NULL, NULL);

UPDATE campaigns
SET status = 'runnable', regions = 'US', target_id = 1, ad_domain = 'advertiser.example.com',
    activate_time = UTC_DATE() + INTERVAL IF(id = 5, 90, -1) DAY,
    expire_time = UTC_DATE() + INTERVAL 1 YEAR;

INSERT INTO banners (id, campaign_id, name, width, height, bid_ecpm, total_basket_value,
                     interval_start, created_at, updated_at) VALUES
  (11, 1, 'Half price', 320, 50, 3.00, NULL, '2020-01-01', NOW(), NOW()),
  (21, 2, 'Espresso', 300, 250, 2.50, NULL, '2020-01-01', NOW(), NOW()),
  (31, 3, 'Road', 728, 90, 2.00, NULL, '2020-01-01', NOW(), NOW()),
  (32, 3, 'Trail', 728, 90, 2.25, 1.75, '2020-01-01', NOW(), NOW()),
  (51, 5, 'Preview', 160, 600, 2.00, NULL, '2020-01-01', NOW(), NOW());

UPDATE banners
SET contenttype = 'text/html', iurl = CONCAT('https://cdn.example.com/', id, '.png'),
    htmltemplate = CONCAT('<img src="https://cdn.example.com/', id, '.png">');

INSERT INTO banner_videos (id, campaign_id, name, vast_video_width, vast_video_height, bid_ecpm,
                           vast_video_duration, vast_video_linerarity, mime_type,
                           vast_video_outgoing_file, created_at, updated_at) VALUES
  (41, 4, 'Teaser', 640, 480, 8.00, 15, 1, 'video/mp4', '<VAST version="2.0"></VAST>', NOW(), NOW());
