# The parts from which made_up.py builds names and sentences. A model wrote them. Each list is parted
# by blanks, or by line ends where it holds sentences. {part} draws from the list of that name, or
# from one that made_up.py takes from the data. A {PART} in capitals is an entity of that type.
words:
  PER: >-
    {surname}{given} {surname}{given} {surname}{given} {surname}{given} {surname}{given}
    {surname}{given} {double_surname}{given} {wordy_surname}{given} {wordy_surname}{given}
    {surname}{wordy_given} {wordy_surname}{wordy_given} {far_name}
  masked: >-
    {surname}某 {surname}某 {surname}某某 {surname}某{digit} {surname}某{stem} {surname}某{given_end}
    {surname}** {surname}* {surname}*{given_end} {surname}XX {surname}×× {surname}某某{digit}
    {surname}X {double_surname}某 {surname}x{given_end} {wordy_surname}某 {surname}{stem}
  stem: 甲 乙 丙 丁 戊
  double_surname: 欧阳 司马 诸葛 上官 东方 皇甫 尉迟 公孙 慕容 令狐 长孙 宇文 司徒 夏侯 端木 南宫 申屠 闻人 呼延 轩辕 西门 独孤 澹台 钟离
  wordy_surname: >-
    于 和 向 时 常 方 高 白 安 成 连 明 曾 万 任 路 关 应 单 管 来 都 边 从 原 文 花 米 水 云 海 山 江 金
    石 全 平 宁 门 左 房 车 国 党 兰 农 师 解 计 支 习 项 毕 谈 包 章 余 何 过 后 那 年 商 简 满 游 操
  wordy_given: >-
    光明 胜利 建设 和平 长江 高峰 阳光 文化 国庆 未来 成功 美丽 自强 青春 永远 希望 解放 团结 发展 黎明
    春天 红旗 学习 前程 致远 安心 如意 小满 清风 远方 大海 星辰 晴天 新生 爱国 向东 跃进 富强 思想 平安
  far_name: >-
    {japanese_family}{japanese_given} {japanese_family}{japanese_given} {tibetan}{tibetan}
    {tibetan}{tibetan} {uyghur}·{uyghur} {uyghur} {korean_family}{korean}{korean} {mongolian}
  japanese_family: >-
    铃木 高桥 田中 伊藤 渡边 山本 中村 小林 加藤 吉田 山田 佐佐木 松本 井上 木村 清水 山崎 森田 池田 桥本
    石川 前田 藤田 冈田 长谷川 村上 近藤 坂本 远藤 青木 藤井 西村 福田 三浦 宫崎 佐藤 上野 大野
  japanese_given: >-
    太郎 一郎 健太 大辅 翔太 拓也 直树 和也 健一 隆史 裕子 惠子 由美 麻衣 彩香 真由美 千寻 结衣 美穗 樱 葵
    悠斗 阳菜 达也 智子 奈奈 凉介 雄一 明日香 纱织 俊介 诚 优子 爱理
  tibetan: >-
    扎西 次仁 卓玛 达瓦 尼玛 洛桑 丹增 央金 拉姆 多吉 旺堆 巴桑 普布 索朗 白玛 德吉 平措 曲珍 旺姆 才让
    仁青 格桑 顿珠 罗布 措姆 益西 加措 桑珠 边巴 米玛
  uyghur: >-
    阿卜杜拉 艾力 热依汗 古丽娜尔 吐尔逊 库尔班 玉素甫 阿不都热合曼 帕提古丽 艾尔肯 努尔 木合塔尔 买合木提
    依明 阿迪力 热合曼 迪丽努尔 麦麦提 司马义 哈丽旦 叶尔兰 加娜尔 巴合提 艾买提 阿孜古丽 托乎提
  korean_family: 金 李 朴 崔 郑 姜 赵 尹 张 林 韩 申 权 宋 安
  korean: 智 敏 秀 俊 贤 英 善 熙 恩 成 在 允 泰 东 炫 珍 美 哲 浩 妍 昌 勋 相 永
  mongolian: >-
    巴特尔 乌兰其其格 斯琴高娃 朝鲁门 那顺乌日图 娜仁花 呼格吉勒 宝音 哈斯巴根 萨日娜 额尔敦 苏日娜 孟克巴图
    乌云毕力格 阿拉坦 图雅 毕力格 敖登 格日勒 青格乐

  LOC: >-
    {province}{city}{district}{spot} {province}{city}{district}{town}{spot} {city}{district}{spot}
    {district}{spot} {city}{district}{town}{spot} {province}{county}{town}{village}
    {province}{city}{county}{town}{village} {county}{town}{village} {city}{spot} {spot}
    {bare_province}{bare_city}{district}{spot} {bare_city}{district}{spot} {city}{zone}{spot}
    {province}_{city}_{district}_{spot} {province}_{city}_{county}_{town}_{village}
  spot: >-
    {road}{number}号 {road}{number}号{flat} {road}{number}号{estate}{flat} {estate}{flat} {estate}{flat}
    {road}{estate}{flat} {road}{number}号{tower}{office} {tower}{office} {road}{number}弄{small}号{room}
    {road}{number}-{small}号 {road}{number}号院{flat} {road}{numeral}段{number}号 {road}{number}号附{digit}号
    {trade_name}社区{road}{number}号 {road}与{road}交叉口{estate} {trade_name}工业园{letter}区{small}栋
  road: "{place}路 {trade_name}路 {trade_name}{side}路 {trade_name}大道 {trade_name}街 {place}{side}街 {trade_name}巷 {trade_name}{numeral}路 {place}大街 {trade_name}胡同"
  side: 东 西 南 北 中
  town: "{place}镇 {place}街道 {trade_name}镇 {trade_name}乡 {trade_name}街道 {place}街道办事处"
  village: >-
    {hamlet} {hamlet}{small}组 {hamlet}{numeral}组{small}号 {hamlet}{number}号 {hamlet}{surname}家湾{small}号
    {hamlet}{trade_name}组 {hamlet}{small}队 {hamlet}{numeral}社
  hamlet: "{place}村 {trade_name}村 {surname}家村 {surname}庄村 {surname}家沟村"
  zone: 高新区 经济技术开发区 高新技术产业开发区 工业园区 经开区 保税区 新区
  estate: "{trade_name}{estate_kind} {place}{estate_kind} {trade_name}{estate_kind}{numeral}期 {trade_name}{estate_kind}{side}区 {place}{estate_kind}{numeral}区"
  estate_kind: 小区 花园 家园 苑 新村 公寓 名邸 华庭 雅苑 嘉园 里 府 湾 新城 山庄 公馆 园 小区
  flat: >-
    {small}栋{room} {small}幢{room}室 {small}号楼{digit}单元{room} {small}号楼{digit}单元{room}室 {small}栋
    {small}-{digit}-{room} {letter}栋{room}房 {small}栋{digit}单元{small}楼{digit}号 {room}室 {small}号楼
    {letter}座{room} {small}幢{digit}单元{room}
  tower: "{trade_name}大厦 {trade_name}广场 {trade_name}国际中心 {trade_name}科技园 {trade_name}商务楼 {trade_name}产业园"
  office: "{small}层 {letter}座{small}楼 {letter}座{room}室 {small}楼{room} {small}层{room}室 {digit}号楼{small}F"
  room: "{digit}0{digit} {small}0{digit}"
  numeral: 一 二 三 四 五 六 七 八 九
  letter: A B C D E F

  ORG: >-
    {company} {company} {company} {company} {company}{bare_city}分公司 {trade_name}公司 {trade_name}{trade}
    {bare_city}{trade_name}{fund}合伙企业（有限合伙） {bare_city}{trade_name}{fund}中心(有限合伙)
    {bank}股份有限公司{bare_city}{place}支行 {bank}{bare_city}分行 {bank}{place}支行 {city}{trade_name}律师事务所
    {bare_province}{trade_name}律师事务所 {trade_name}会计师事务所（特殊普通合伙） {city}{district}{office_kind}
    {county}{office_kind} {city}第{numeral}{public_kind} {county}{trade_name}{workshop} {city}{office_kind}
  company: >-
    {bare_city}{trade_name}{trade}有限公司 {city}{trade_name}{trade}有限公司 {trade_name}{trade}股份有限公司
    {bare_province}{trade_name}{trade}有限责任公司 {trade_name}（{bare_city}）{trade}有限公司
    {trade_name}{trade}({bare_city})有限公司 {bare_province}{trade_name}{trade}集团有限公司 {bare_city}某某{trade}有限公司
  trade: >-
    科技 信息技术 网络科技 商贸 物流 建筑工程 房地产开发 物业管理 文化传媒 生物医药 电子 机械制造 食品 新能源
    环保 实业 投资 装饰 汽车销售 餐饮管理 教育咨询 化工 纺织 农业开发 融资担保 供应链管理 智能装备 医疗器械
  fund: 股权投资 创业投资 企业管理 投资管理 咨询服务 产业投资基金
  bank: 中国工商银行 中国农业银行 中国银行 中国建设银行 交通银行 中信银行 兴业银行 平安银行 中国邮政储蓄银行 {bare_city}农村商业银行 {bare_city}银行
  office_kind: 人民法院 人民检察院 公安局 市场监督管理局 人力资源和社会保障局 人民医院 教育局 农村信用合作联社 自然资源局 税务局
  public_kind: 人民医院 中学 医院 实验小学 建筑工程公司 中级人民法院
  workshop: 种植专业合作社 建材厂 五金经营部 养殖场 汽修厂 砖厂 家具厂 商行
  shop: >-
    {trade_name}{shop_kind} {trade_name}{shop_kind} {surname}记{shop_kind} 老{surname}{shop_kind}
    {given}{shop_kind} {surname}氏{shop_kind} 阿{given_end}{shop_kind} {surname}大姐{shop_kind} {whim}{shop_kind}
  whim: 半山 慢时光 一叶 猫的天空 拾光 南风 有间 小满 野望 青鸟 木棉 云朵 三味 转角 白鲸 巷子口 无事 松间
  shop_kind: >-
    面馆 饺子馆 火锅店 烧烤 咖啡 咖啡馆 茶馆 茶楼 书店 书屋 书局 超市 便利店 药房 理发店 酒家 饭店 小吃店
    包子铺 花店 蛋糕房 宾馆 客栈 民宿 网吧 私房菜 烤鱼 粥铺 水果店 酒馆 米粉店 烘焙坊

  english: >-
    about account action after again agenda all also always and answer any app are back backup because been
    before best branch budget build but cache call can cancel case change check client close code come commit
    confirm contact copy could data day deadline debug default delete demo deploy design did does done down
    draft each email end error event every feature feedback file find first fix folder for form free from get
    give good group had has have help here how idea if in information input into is issue it its job just
    keep know last later let level like link list log login look mail make manager many may meeting merge
    message model more most much must name need new next no not note now of offer on once one only open or
    order other our out output over page password plan please point price process project push question queue
    read ready release report request result review right run same schedule see send server service set
    share should sign so some sorry start status step still support system take task team test than thank
    thanks that the their them then there these they thing think this ticket time to token too try update
    upload use user value version very view want was way we week well were what when where which while who
    why will with work would yes you your welcome hello dear regards click enter warning failed success
  latin: "{english} {english} {lower_word} {lower_word} {english}_{lower_word} {lower_word}_{english} {English}"
  phrase: "{english}_{english} {english}_{lower_word}_{english} {english}_{english}_{english} the_{lower_word}"
  phone: 1{digit}{digit}{number}{number}{number}

sentences:
  addresses: |
    收件地址：{LOC}
    地址：{LOC}，电话：{phone}
    {PER}，{phone}，{LOC}
    {LOC}_{PER}_{phone}
    {PER}_{phone}_{LOC}
    {LOC}{PER}收
    {LOC}
    {LOC}
    麻烦送到{LOC}，放门口就可以了
    我现在住{LOC}你过来吧
    帮我改成{LOC}谢谢
    东西发{LOC}吧
    被告：{PER}，男，住{LOC}。
    原告{PER}，女，户籍所在地{LOC}，现住{LOC}。
    {ORG}，住所地{LOC}。
    注册地址为{LOC}，联系人{PER}。
    出租方将位于{LOC}的房屋租给{PER}使用。
    导航去{LOC}
  parties: |
    甲方：{ORG}_乙方：{ORG}
    上诉人{ORG}因与被上诉人{PER}买卖合同纠纷一案，不服原判，提起上诉。
    委托诉讼代理人：{PER}，{ORG}律师。
    该笔款项由{ORG}转至{ORG}。
    开户行：{ORG}_户名：{ORG}
    {ORG}持有{ORG}的全部股权。
    第三人{ORG}经传唤未到庭。
    本项目由{ORG}中标，{ORG}负责监理。
    {MASKED}与{MASKED}发生口角，随后{MASKED}报警。
    被害人{MASKED}的陈述及证人{MASKED}、{MASKED}的证言予以证实。
    案发后{MASKED}已赔偿{MASKED}的损失并取得谅解。
    {MASKED}将赃物卖给{MASKED}后逃离。
  people: |
    {PER}_{PER}_{PER}
    出席：{PER}_{PER}_{PER}_{PER}_{PER}
    {PER}、{PER}和{PER}被评为先进个人。
    下面有请{PER}上台。
    这件事交给{PER}去办。
    {PER}同志负责会务，{PER}同学负责记录。
    {PER}是{PER}的邻居。
    请{PER}到三号窗口。
    听说{PER}跟{PER}一起走了
    {PER}说，{PER}还没到。
    祝{PER}一切顺利
    经手人{PER}_复核{PER}
  shops: |
    我们约在{SHOP}见面吧。
    {SHOP}的味道不错，比{SHOP}强多了。
    下班路过{SHOP}顺便买了点东西
    推荐一下{SHOP}，老板人很好。
    逛完街去{SHOP}歇了一会儿。
    {PER}在{SHOP}打工。
  english: |
    {English}_{phrase}_{phrase}.
    {English}_{phrase}_{phrase}_{phrase}.
    {English}_{phrase},_{phrase}_{phrase}?
    {English}_{phrase}!
    {English}:_{phrase}_{phrase}
    {English}_{english}_{LATIN}_{phrase}.
    {LATIN}_{phrase}_{phrase}.
